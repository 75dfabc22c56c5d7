//! Recognises the statements in which a reduction variable may appear.

use syn::{BinOp, Expr, Stmt};

use crate::parse::clauses::{Operator, Reduction};
use crate::syntax::chain::Chain;
use crate::syntax::expr::{bare, text};

/// `target = target op operand`, in any of its spellings.
pub struct Update {
    pub target: Chain,
    pub operands: Vec<Operand>,
    pub join: Join,
}

pub struct Operand {
    pub value: Expr,
    pub spelling: Spelling,
}

/// How an operand meets the target.
#[derive(Clone, Copy)]
pub enum Spelling {
    /// `target op= operand`.
    Compound(BinOp),
    /// `target = target op operand`.
    After(BinOp),
    /// `target = operand op target`.
    Before(BinOp),
    /// In a call, a comparison or a plain store.
    Other { subtracts: bool },
}

impl Spelling {
    pub fn subtracts(self) -> bool {
        matches!(
            self,
            Self::Compound(BinOp::SubAssign(_))
                | Self::After(BinOp::Sub(_))
                | Self::Other { subtracts: true }
        )
    }
}

/// How threads' results must be joined to mean what an update does.
#[derive(Clone)]
pub enum Join {
    /// `if e > v { v = e }`, which keeps a NaN.
    Comparison,
    /// By the clause's own operator.
    Plain,
    /// The same, but a thread's share may be negative.
    Subtracting,
    /// `wrapping_add` and its kin.
    Wrapping,
    /// `max(v, e)`, with this function.
    Function(syn::Path),
    /// `v.max(e)`.
    Method,
}

impl Join {
    /// The one that also serves updates that are spelt as the other is.
    pub fn serving(self, other: Self) -> Self {
        let rank = |join: &Self| match join {
            Self::Comparison => 0,
            Self::Plain => 1,
            Self::Subtracting => 2,
            Self::Wrapping => 3,
            Self::Function(_) => 4,
            Self::Method => 5,
        };
        std::cmp::max_by_key(other, self, rank)
    }
}

/// Reads `expr` as an update of `reduction`'s variable or of an element of it.
pub fn recognise(expr: &Expr, reduction: &Reduction) -> Option<Update> {
    let (left, value, condition) = match expr {
        Expr::Binary(update) => (&update.left, &update.right, None),
        Expr::Assign(assign) => (&assign.left, &assign.right, None),
        Expr::If(branch) if branch.else_branch.is_none() => match &branch.then_branch.stmts[..] {
            [Stmt::Expr(Expr::Assign(assign), _)] => {
                (&assign.left, &assign.right, Some(bare(&branch.cond)))
            }
            _ => return None,
        },
        _ => return None,
    };
    let target = Chain::of(left).filter(|chain| chain.place == reduction.place)?;
    if target.projections().len() != usize::from(target.is_indexed()) {
        return None;
    }
    let spelling = |expr: &Expr| text(bare(expr)).trim_start_matches("* ").to_owned();
    let is_target = |expr: &Expr| spelling(expr) == spelling(left);
    let other = |a: &Expr, b: &Expr| match (is_target(a), is_target(b)) {
        (true, _) => Some(vec![b.clone()]),
        (_, true) => Some(vec![a.clone()]),
        _ => None,
    };
    let (name, mut join) = (reduction.operator.name(), Join::Plain);
    let fits = |operator: &str| operator == name || name == "+" && operator == "-";
    let spelt = |spelling, values: Vec<Expr>| {
        Vec::from_iter(values.into_iter().map(|value| Operand { value, spelling }))
    };
    let plainly = |values| spelt(Spelling::Other { subtracts: false }, values);
    let operands = match (expr, bare(value), condition) {
        (Expr::Binary(update), ..) => {
            let operator = text(&update.op);
            let operator = operator.strip_suffix('=')?;
            (fits(operator) || operator.repeat(2) == name)
                .then(|| spelt(Spelling::Compound(update.op), vec![(**value).clone()]))?
        }
        (_, _, Some(Expr::Binary(test))) => {
            let (greater, lesser) = match test.op {
                BinOp::Gt(_) | BinOp::Ge(_) => (&test.left, &test.right),
                BinOp::Lt(_) | BinOp::Le(_) => (&test.right, &test.left),
                _ => return None,
            };
            let (new, old) = match reduction.operator {
                Operator::Max => (greater, lesser),
                Operator::Min => (lesser, greater),
                _ => return None,
            };
            join = Join::Comparison;
            (is_target(old) && text(bare(new)) == text(bare(value)))
                .then(|| plainly(vec![(**value).clone()]))?
        }
        (_, _, Some(_)) => return None,
        (_, Expr::Lit(flag), _) => matches!(
            (name.as_str(), text(flag).as_str()),
            ("|" | "||", "true") | ("&" | "&&", "false")
        )
        .then(|| plainly(vec![(**value).clone()]))?,
        (_, Expr::Binary(binary), _) if text(&binary.op) == name && is_target(&binary.right) => {
            spelt(Spelling::Before(binary.op), vec![(*binary.left).clone()])
        }
        (_, mut sum @ Expr::Binary(_), _) => {
            let mut operands: Vec<Operand> = Vec::new();
            while let Expr::Binary(binary) = sum {
                fits(&text(&binary.op)).then_some(())?;
                let (operator, mut value) = (binary.op, (*binary.right).clone());
                // In `ok && a && b`, `a` still decides whether `b` is evaluated.
                if let Some(Operand { value: later, .. }) =
                    operands.pop_if(|_| matches!(operator, BinOp::And(_) | BinOp::Or(_)))
                {
                    value = syn::parse_quote!((#value) #operator (#later));
                }
                operands.insert(0, Operand { value, spelling: Spelling::After(operator) });
                sum = bare(&binary.left);
            }
            is_target(sum).then_some(operands)?
        }
        (_, Expr::MethodCall(call), _) if call.args.len() == 1 => {
            let subtracts = call.method == "wrapping_sub";
            join = match (name.as_str(), call.method.to_string().as_str()) {
                ("+", "wrapping_add" | "wrapping_sub") | ("*", "wrapping_mul") => Join::Wrapping,
                _ => is_named(&reduction.operator, &call.method).then_some(Join::Method)?,
            };
            let (mut first, mut later) = (call, Vec::new());
            while let Expr::MethodCall(earlier) = bare(&first.receiver)
                && !is_target(&first.args[0])
                && (&earlier.method, earlier.args.len()) == (&call.method, 1)
            {
                later.insert(0, first.args[0].clone());
                first = earlier;
            }
            (!subtracts || is_target(&first.receiver)).then_some(())?;
            let values = [other(&first.receiver, &first.args[0])?, later].concat();
            spelt(Spelling::Other { subtracts }, values)
        }
        (_, Expr::Call(call), _) if call.args.len() == 2 => {
            let Expr::Path(function) = bare(&call.func) else { return None };
            if function.qself.is_none() {
                join = Join::Function(function.path.clone());
            }
            is_named(&reduction.operator, &function.path.segments.last()?.ident)
                .then(|| other(&call.args[0], &call.args[1]).map(plainly))??
        }
        _ => return None,
    };
    if operands.iter().any(|operand| operand.spelling.subtracts()) {
        join = join.serving(Join::Subtracting);
    }
    Some(Update { target, operands, join })
}

fn is_named(operator: &Operator, name: &syn::Ident) -> bool {
    match operator {
        Operator::Custom(function, _) => {
            function.segments.last().is_some_and(|last| last.ident == *name)
        }
        _ => *name == operator.name(),
    }
}

/// How the update is written, for a message.
pub fn example(reduction: &Reduction, is_array: bool) -> String {
    let place = format!("{}{}", reduction.place, if is_array { "[k]" } else { "" });
    let name = reduction.operator.name();
    match &reduction.operator {
        Operator::Binary(BinOp::And(_) | BinOp::Or(_)) => format!("{place} = {place} {name} e"),
        Operator::Binary(_) => format!("{place} {name}= e"),
        Operator::Min | Operator::Max => format!("{place} = {place}.{name}(e)"),
        Operator::Custom(..) => format!("{place} = {name}({place}, e)"),
    }
}
