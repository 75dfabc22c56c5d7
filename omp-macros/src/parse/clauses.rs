//! The clauses of `#[target]`, `#[parallel]` and `#[teams]`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{BinOp, Expr, Ident, LitInt, Result, Token, parenthesized};

use crate::syntax::chain::{Chain, Place, Projection};
use crate::syntax::expr::{bare, text};

const FUNCTION_CLAUSES: [&str; 8] =
    ["map", "nowait", "if", "device", "fast_math", "fallible", "slices", "stack"];
/// The most loops that `collapse` joins.
pub const MOST_LOOPS: usize = 6;

const LOOP_CLAUSES: [&str; 8] = [
    "collapse",
    "reduction",
    "lastprivate",
    "relaxed",
    "schedule",
    "num_teams",
    "num_threads",
    "thread_limit",
];

#[derive(Default)]
pub struct FunctionClauses {
    pub maps: Vec<Map>,
    pub condition: Option<Expr>,
    pub device: Option<Expr>,
    pub stack: Option<Expr>,
    pub nowait: bool,
    pub fast_math: bool,
    pub fallible: bool,
    pub slices: bool,
    /// Those for the function's only kernel.
    pub for_loop: LoopClauses,
}

pub struct Map {
    pub place: Place,
    /// Whether the direction is `to`.
    pub read_only: bool,
    pub section: Option<Expr>,
}

#[derive(Clone, Default)]
pub struct LoopClauses {
    /// The name of each clause that is given.
    pub names: Vec<Ident>,
    pub collapse: Option<usize>,
    pub reductions: Vec<Reduction>,
    pub lastprivate: Vec<Place>,
    pub relaxed: Vec<Place>,
    /// The kind and the chunk size.
    pub schedule: Option<(Ident, Option<Expr>)>,
    pub num_teams: Option<Expr>,
    pub num_threads: Option<Expr>,
    pub thread_limit: Option<Expr>,
}

#[derive(Clone)]
pub struct Reduction {
    pub place: Place,
    pub operator: Operator,
}

#[derive(Clone)]
pub enum Operator {
    Binary(BinOp),
    Min,
    Max,
    /// The combining function and the identity.
    Custom(syn::Path, Box<Expr>),
}

impl Operator {
    /// As it is written in a clause.
    pub fn name(&self) -> String {
        match self {
            Self::Binary(operator) => text(operator),
            Self::Min => "min".into(),
            Self::Max => "max".into(),
            Self::Custom(function, _) => text(function),
        }
    }
}

/// Calls `clause` with each name in a list, to parse what follows it.
fn each_clause(
    tokens: TokenStream,
    mut clause: impl FnMut(Ident, ParseStream<'_>) -> Result<()>,
) -> Result<()> {
    let list = |input: ParseStream<'_>| {
        while !input.is_empty() {
            clause(
                input
                    .call(Ident::parse_any)
                    .map_err(|_| input.error("expected the name of a clause"))?,
                input,
            )?;
            if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                return Err(input.error("expected a comma before the next clause"));
            }
        }
        Ok(())
    };
    list.parse2(tokens)
}

fn arguments<T>(
    name: &Ident,
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> Result<T>,
) -> Result<T> {
    if !input.peek(syn::token::Paren) {
        refuse!(name, "`{name}` needs arguments: write `{name}(…)`");
    }
    let content;
    parenthesized!(content in input);
    let parsed = parse(&content)?;
    if !content.is_empty() {
        return Err(content.error(format!("`{name}` takes no more arguments; remove the rest")));
    }
    Ok(parsed)
}

fn once<T>(name: &Ident, slot: &mut Option<T>, value: T) -> Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => refuse!(name, "`{name}` is given twice; keep one"),
    }
}

fn list(input: ParseStream<'_>) -> Result<Vec<Expr>> {
    if input.is_empty() {
        return Err(syn::Error::new(input.span(), "name a variable here"));
    }
    Ok(input.parse_terminated(<Expr as syn::parse::Parse>::parse, Token![,])?.into_iter().collect())
}

fn place(expr: &Expr) -> Result<Place> {
    match Chain::of(expr) {
        Some(chain) if chain.projections().is_empty() => Ok(chain.place),
        _ => refuse!(expr, "expected a variable or a field of one, such as `sum` or `self.sum`"),
    }
}

impl FunctionClauses {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut clauses = Self::default();
        each_clause(tokens, |name, input| {
            let flag = match name.to_string().as_str() {
                "map" => return arguments(&name, input, |input| clauses.map(input)),
                word @ ("if" | "device" | "stack") => {
                    let slot = match word {
                        "if" => &mut clauses.condition,
                        "device" => &mut clauses.device,
                        _ => &mut clauses.stack,
                    };
                    return once(&name, slot, arguments(&name, input, |input| input.parse())?);
                }
                "nowait" => &mut clauses.nowait,
                "fast_math" => &mut clauses.fast_math,
                "fallible" => &mut clauses.fallible,
                "slices" => &mut clauses.slices,
                other if LOOP_CLAUSES.contains(&other) => {
                    return clauses.for_loop.clause(name, input);
                }
                _ => {
                    let known = [&FUNCTION_CLAUSES[..], &LOOP_CLAUSES].concat().join("`, `");
                    refuse!(name, "there is no clause `{name}`; the clauses are `{known}`")
                }
            };
            *flag = true;
            Ok(())
        })?;
        Ok(clauses)
    }

    /// The number of the `map` clause that gives `place` a section.
    pub fn section_of(&self, place: &Place) -> Option<usize> {
        self.maps.iter().position(|map| map.place == *place && map.section.is_some())
    }

    fn map(&mut self, input: ParseStream<'_>) -> Result<()> {
        let advice = "a `map` clause starts with `to:`, `from:` or `tofrom:`";
        let direction: Ident = input.parse().map_err(|_| input.error(advice))?;
        if !["to", "from", "tofrom"].iter().any(|known| direction == known)
            || input.parse::<Token![:]>().is_err()
        {
            refuse!(direction, "{advice}");
        }
        for item in list(input)? {
            let (place, section) = match Chain::of(&item) {
                Some(Chain { place, rest }) => match &rest[..] {
                    [] => (place, None),
                    [Projection::Index(_, range)] if matches!(bare(range), Expr::Range(_)) => {
                        (place, Some((**range).clone()))
                    }
                    _ => refuse!(item, "a section is a range: write `{place}[lo..hi]`"),
                },
                None => refuse!(item, "expected an array or a section, such as `a` or `a[0..n]`"),
            };
            if self.maps.iter().any(|map| map.place == place) {
                refuse!(
                    place,
                    "`{place}` is mapped twice; map it once, with `tofrom` for both directions"
                );
            }
            self.maps.push(Map { place, read_only: direction == "to", section });
        }
        Ok(())
    }
}

impl LoopClauses {
    /// Adds the clauses in `tokens`.
    pub fn extend(&mut self, tokens: TokenStream) -> Result<()> {
        each_clause(tokens, |name, input| match name.to_string().as_str() {
            known if LOOP_CLAUSES.contains(&known) => self.clause(name, input),
            known if FUNCTION_CLAUSES.contains(&known) => {
                refuse!(name, "`{name}` belongs in the function's `#[target(…)]`")
            }
            _ => refuse!(
                name,
                "there is no clause `{name}`; a loop's clauses are `{}`",
                LOOP_CLAUSES.join("`, `")
            ),
        })
    }

    fn clause(&mut self, name: Ident, input: ParseStream<'_>) -> Result<()> {
        self.names.push(name.clone());
        arguments(&name, input, |input| match name.to_string().as_str() {
            "collapse" => match input.parse::<LitInt>() {
                Ok(depth) if matches!(depth.base10_parse(), Ok(1..=MOST_LOOPS)) => {
                    once(&name, &mut self.collapse, depth.base10_parse()?)
                }
                _ => refuse!(
                    name,
                    "write the number of loops, as in `collapse(2)`; the most is {MOST_LOOPS}"
                ),
            },
            "reduction" => self.reduction(input),
            "lastprivate" | "relaxed" => list(input)?.iter().try_for_each(|item| {
                let place = self.fresh(item)?;
                if name == "relaxed" {
                    self.relaxed.push(place)
                } else {
                    self.lastprivate.push(place)
                }
                Ok(())
            }),
            "schedule" => once(&name, &mut self.schedule, schedule(input)?),
            "num_teams" => once(&name, &mut self.num_teams, input.parse()?),
            "num_threads" => once(&name, &mut self.num_threads, input.parse()?),
            _ => once(&name, &mut self.thread_limit, input.parse()?),
        })
    }

    /// Every place that a clause names.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.reductions
            .iter()
            .map(|reduction| &reduction.place)
            .chain(&self.lastprivate)
            .chain(&self.relaxed)
    }

    fn fresh(&self, item: &Expr) -> Result<Place> {
        let place = place(item)?;
        if self.places().any(|other| other.overlaps(&place)) {
            refuse!(place, "`{place}` is already in a clause of this loop; name it once");
        }
        Ok(place)
    }

    fn reduction(&mut self, input: ParseStream<'_>) -> Result<()> {
        let advice = "a reduction starts with `+`, `*`, `&`, `|`, `^`, `&&`, `||`, `min`, `max` or a function, and a colon";
        let (start, mut operator, mut function) = (input.span(), None, None);
        if let Ok(binary) = input.parse::<BinOp>() {
            if !["+", "*", "&", "|", "^", "&&", "||"].contains(&text(&binary).as_str()) {
                refuse!(binary, "{advice}");
            }
            operator = Some(Operator::Binary(binary));
        } else {
            let path = input.parse::<syn::ExprPath>().map_err(|_| input.error(advice))?.path;
            operator = [("min", Operator::Min), ("max", Operator::Max)]
                .into_iter()
                .find(|(name, _)| path.is_ident(name))
                .map(|(_, known)| known)
                .or(operator);
            function = Some(path);
        }
        input.parse::<Token![:]>().map_err(|_| syn::Error::new(start, advice))?;
        for item in list(input)? {
            let (variable, operator) = match (&item, &function, &operator) {
                (Expr::Assign(given), Some(function), _) => {
                    (&*given.left, Operator::Custom(function.clone(), given.right.clone()))
                }
                (Expr::Assign(given), None, _) => {
                    refuse!(given.right, "an operator has its own identity; remove this")
                }
                (_, _, Some(operator)) => (&item, operator.clone()),
                _ => refuse!(
                    item,
                    "a custom reduction needs its identity: write `{} = …`",
                    text(&item)
                ),
            };
            self.reductions.push(Reduction { place: self.fresh(variable)?, operator });
        }
        Ok(())
    }

    /// The expressions, which the code around the loop evaluates.
    pub fn expressions(&mut self) -> impl Iterator<Item = &mut Expr> {
        let identities =
            self.reductions.iter_mut().filter_map(|reduction| match &mut reduction.operator {
                Operator::Custom(_, identity) => Some(&mut **identity),
                _ => None,
            });
        let chunk = self.schedule.iter_mut().filter_map(|(_, chunk)| chunk.as_mut());
        identities
            .chain(chunk)
            .chain(&mut self.num_teams)
            .chain(&mut self.num_threads)
            .chain(&mut self.thread_limit)
    }
}

fn schedule(input: ParseStream<'_>) -> Result<(Ident, Option<Expr>)> {
    let kind = input.call(Ident::parse_any)?;
    let chunk = match input.parse::<Option<Token![,]>>()? {
        Some(_) if !input.is_empty() => Some(input.parse()?),
        _ => None,
    };
    match (kind.to_string().as_str(), &chunk) {
        ("static" | "dynamic" | "guided", _) | ("auto" | "runtime", None) => Ok((kind, chunk)),
        ("auto" | "runtime", Some(chunk)) => {
            refuse!(chunk, "`schedule({kind})` takes no chunk size")
        }
        _ => refuse!(kind, "the schedules are `static`, `dynamic`, `guided`, `auto` and `runtime`"),
    }
}
