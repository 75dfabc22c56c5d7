//! An index as arithmetic on the loop's counters and on values that the loop does not change.

use std::collections::BTreeMap;

use syn::{BinOp, Expr, Lit, Type, UnOp};

use crate::parse::chain::{Chain, Place};
use crate::parse::header::{Kind, Loop};
use crate::parse::scope::{Role, Scope};
use crate::parse::{bare, is_integer, text};

/// A value that is the same in every iteration.
#[derive(Clone)]
pub enum Leaf {
    /// A place, and the type that it is cast to.
    Value(Place, Option<Box<Type>>),
    Length(Place),
    Constant(Box<Expr>),
}

/// The user's expression, in the parts that matter.
#[derive(Clone)]
pub enum Formula {
    Number(i128),
    Leaf(Leaf),
    /// The counter of the source with this number.
    Counter(usize),
    Sum(Box<Formula>, Box<Formula>),
    Negation(Box<Formula>),
    Product(Box<Formula>, Box<Formula>),
    Quotient(Box<Formula>, Box<Formula>),
    Remainder(Box<Formula>, Box<Formula>),
    /// Anything else.
    Unknown,
}

/// An index, and whether the formula surely has its value.
#[derive(Clone)]
pub struct Index {
    pub formula: Formula,
    pub is_exact: bool,
    /// Whether it is a range, of which the formula is the start.
    pub is_range: bool,
}

/// Following `let`s can double a formula at each step, so it stops at this many parts.
const MOST_PARTS: usize = 200;

struct Reader<'a> {
    scope: &'a Scope,
    /// How many of the scope's variables are from outside the loop.
    outer: usize,
    header: &'a Loop,
    is_exact: bool,
    parts: usize,
}

impl Index {
    pub fn of(expr: &Expr, scope: &Scope, outer: usize, header: &Loop) -> Self {
        let mut reader = Reader { scope, outer, header, is_exact: true, parts: 0 };
        let (start, is_range) = match bare(expr) {
            Expr::Range(range) => (range.start.as_deref(), true),
            _ => (Some(expr), false),
        };
        let formula = start.map_or(Formula::Number(0), |start| reader.read(start, scope.len()));
        Self { formula, is_exact: reader.is_exact, is_range }
    }

    /// Whether it is one index that the counters decide.
    pub fn is_affine(&self) -> bool {
        !self.is_range && !self.formula.has_unknown()
    }
}

impl Reader<'_> {
    /// Reads `expr`, where the first `limit` variables were in scope.
    fn read(&mut self, expr: &Expr, limit: usize) -> Formula {
        self.parts += 1;
        match bare(expr) {
            _ if self.parts > MOST_PARTS => Formula::Unknown,
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number
                .base10_parse::<u64>()
                .map_or(Formula::Unknown, |number| Formula::Number(number.into())),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                Formula::Negation(self.read(expr, limit).into())
            }
            Expr::Binary(binary) => {
                let (a, b) = (self.read(&binary.left, limit), self.read(&binary.right, limit));
                Formula::binary(binary.op, a, b)
            }
            Expr::Cast(cast) => match (self.read(&cast.expr, limit), text(&cast.ty)) {
                (Formula::Leaf(Leaf::Value(place, None)), ty) if is_integer(&ty) => {
                    Formula::Leaf(Leaf::Value(place, Some(cast.ty.clone())))
                }
                (Formula::Leaf(Leaf::Constant(constant)), ty) if is_integer(&ty) => {
                    let ty = &cast.ty;
                    Formula::Leaf(Leaf::Constant(syn::parse_quote!((#constant as #ty))))
                }
                (inner, ty) if is_integer(&ty) || ty == "_" => {
                    self.is_exact &= matches!(inner, Formula::Counter(_)) && ty == "usize";
                    inner
                }
                _ => Formula::Unknown,
            },
            Expr::Call(call) if let Some(cast) = as_cast(call) => self.read(&cast, limit),
            Expr::MethodCall(call) if call.method == "len" && call.args.is_empty() => {
                match Chain::of(&call.receiver) {
                    Some(chain)
                        if chain.rest.is_empty()
                            && self
                                .scope
                                .find_before(&chain.place.root, limit)
                                .is_some_and(|at| at < self.outer) =>
                    {
                        Formula::Leaf(Leaf::Length(chain.place))
                    }
                    _ => Formula::Unknown,
                }
            }
            other => self.name(other, limit),
        }
    }

    fn name(&mut self, expr: &Expr, limit: usize) -> Formula {
        let chain = Chain::of(expr).filter(|chain| chain.steps().is_empty());
        let variable =
            chain.as_ref().and_then(|chain| self.scope.find_before(&chain.place.root, limit));
        let (Some(chain), Some(variable)) = (chain, variable) else {
            let is_constant = |path: &syn::Path| {
                path.segments
                    .last()
                    .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase))
            };
            return match expr {
                Expr::Path(path) if is_constant(&path.path) => {
                    Formula::Leaf(Leaf::Constant(expr.clone().into()))
                }
                _ => Formula::Unknown,
            };
        };
        match &self.scope.0[variable].role {
            _ if variable < self.outer => Formula::Leaf(Leaf::Value(chain.place, None)),
            _ if !chain.place.fields.is_empty() || chain.derefs() => Formula::Unknown,
            Role::Defined(value, limit) => self.read(value, *limit),
            &Role::Counter(source) => {
                self.is_exact &= matches!(self.header.sources[source].kind, Kind::Range);
                Formula::Counter(source)
            }
            _ => Formula::Unknown,
        }
    }
}

/// The cast that a call such as `usize::from(i)` amounts to.
fn as_cast(call: &syn::ExprCall) -> Option<Expr> {
    let function = text(&call.func).replace(' ', "");
    let ty: Type =
        syn::parse_str(function.strip_suffix("::from").filter(|ty| is_integer(ty))?).ok()?;
    let value = call.args.first().filter(|_| call.args.len() == 1)?;
    Some(syn::parse_quote!((#value) as #ty))
}

/// A factor of a term. Equal factors have equal keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Counter(usize),
    Unknown,
    Fixed(String),
}

/// A formula multiplied out: each product of factors with its coefficient.
pub type Polynomial = BTreeMap<Vec<Key>, i128>;

impl Formula {
    fn binary(operator: BinOp, a: Self, b: Self) -> Self {
        let fixed = [a.is_fixed(), b.is_fixed()];
        match (operator, &b) {
            (BinOp::Add(_), _) => Self::Sum(a.into(), b.into()),
            (BinOp::Sub(_), _) => Self::Sum(a.into(), Self::Negation(b.into()).into()),
            (BinOp::Mul(_), _) if fixed[0] || fixed[1] => Self::Product(a.into(), b.into()),
            (BinOp::Shl(_), &Self::Number(bits @ 0..62)) => {
                Self::Product(a.into(), Self::Number(1 << bits).into())
            }
            (BinOp::Div(_), _) if fixed == [true; 2] => Self::Quotient(a.into(), b.into()),
            (BinOp::Rem(_), _) if fixed == [true; 2] => Self::Remainder(a.into(), b.into()),
            _ => Self::Unknown,
        }
    }

    /// Whether `test` holds for the formula or a part of it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Sum(a, b)
                | Self::Product(a, b)
                | Self::Quotient(a, b)
                | Self::Remainder(a, b) => a.any(test) || b.any(test),
                Self::Negation(inner) => inner.any(test),
                _ => false,
            }
    }

    pub fn has_unknown(&self) -> bool {
        self.any(&|part| matches!(part, Self::Unknown))
    }

    pub fn has_counter(&self) -> bool {
        self.any(&|part| matches!(part, Self::Counter(_)))
    }

    fn is_fixed(&self) -> bool {
        !self.has_unknown() && !self.has_counter()
    }

    /// The formula without what is added after its last counter.
    pub fn up_to_last_counter(&self) -> &Self {
        match self {
            Self::Sum(a, b) if !b.has_counter() => a.up_to_last_counter(),
            _ => self,
        }
    }

    /// The key of a factor that is not multiplied out.
    fn key(&self) -> String {
        let terms = |formula: &Self| {
            let term = |(factors, coefficient): (Vec<Key>, i128)| {
                let names = factors
                    .into_iter()
                    .filter_map(|key| if let Key::Fixed(name) = key { Some(name) } else { None });
                format!("{coefficient}*{}", names.collect::<Vec<_>>().join("*"))
            };
            formula.expand(&mut BTreeMap::new()).into_iter().map(term).collect::<Vec<_>>().join("+")
        };
        match self {
            Self::Leaf(Leaf::Value(place, _)) => place.to_string(),
            Self::Leaf(Leaf::Length(place)) => format!("{place}.len()"),
            Self::Leaf(Leaf::Constant(constant)) => text(constant),
            Self::Quotient(a, b) => format!("({})/({})", terms(a), terms(b)),
            Self::Remainder(a, b) => format!("({})%({})", terms(a), terms(b)),
            _ => String::new(),
        }
    }

    /// Multiplies the formula out, and notes in `factors` what each fixed key stands for.
    pub fn expand(&self, factors: &mut BTreeMap<String, Formula>) -> Polynomial {
        let single = |key| vec![(vec![key], 1)];
        let terms: Vec<(Vec<Key>, i128)> = match self {
            Self::Number(number) => vec![(Vec::new(), *number)],
            Self::Counter(source) => single(Key::Counter(*source)),
            Self::Unknown => single(Key::Unknown),
            Self::Sum(a, b) => a.expand(factors).into_iter().chain(b.expand(factors)).collect(),
            Self::Negation(inner) => inner
                .expand(factors)
                .into_iter()
                .map(|(keys, times)| (keys, times.wrapping_neg()))
                .collect(),
            Self::Product(a, b) => {
                let (a, b) = (a.expand(factors), b.expand(factors));
                let pairs = a.iter().flat_map(|left| b.iter().map(move |right| (left, right)));
                pairs.map(|((a, m), (b, n))| ([&a[..], b].concat(), m.wrapping_mul(*n))).collect()
            }
            fixed => {
                factors.insert(fixed.key(), fixed.clone());
                single(Key::Fixed(fixed.key()))
            }
        };
        let mut polynomial = Polynomial::new();
        for (mut keys, times) in terms {
            keys.sort();
            // Two unknown terms are not the same term, so they never cancel.
            let is_unknown = keys.contains(&Key::Unknown);
            let total = polynomial.entry(keys).or_default();
            *total = if is_unknown { gcd(*total, times) } else { total.wrapping_add(times) };
        }
        polynomial.retain(|_, times| *times != 0);
        polynomial
    }

    /// The formula of `terms`, in which an unknown counts as 1.
    pub fn of_terms<'a>(
        terms: impl Iterator<Item = (&'a Vec<Key>, &'a i128)>,
        factors: &BTreeMap<String, Formula>,
    ) -> Self {
        let term = |(keys, &times): (&Vec<Key>, &i128)| {
            keys.iter().fold(Self::Number(times), |product, key| match key {
                Key::Counter(source) => {
                    Self::Product(product.into(), Self::Counter(*source).into())
                }
                Key::Fixed(name) => Self::Product(product.into(), factors[name].clone().into()),
                Key::Unknown => product,
            })
        };
        terms.map(term).fold(Self::Number(0), |sum, term| Self::Sum(sum.into(), term.into()))
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}
