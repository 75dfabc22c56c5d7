//! Recognises the statements in which a reduction variable may appear.

use syn::{BinOp, Expr, Stmt};

use crate::parse::chain::Chain;
use crate::parse::clauses::{Operator, Reduction};
use crate::parse::{bare, text};

/// `target = target op operand`, in any of its spellings.
pub struct Update {
    pub target: Chain,
    pub operands: Vec<Expr>,
    pub arithmetic: Arithmetic,
}

/// What an update needs of the accumulators. A later kind serves the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arithmetic {
    Plain,
    Subtracting,
    /// `wrapping_add` or `wrapping_mul`.
    Wrapping,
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
    if target.steps().len() != usize::from(target.is_indexed()) {
        return None;
    }
    let spelling = |expr: &Expr| text(bare(expr)).trim_start_matches("* ").to_owned();
    let is_target = |expr: &Expr| spelling(expr) == spelling(left);
    let other = |a: &Expr, b: &Expr| match (is_target(a), is_target(b)) {
        (true, _) => Some(vec![b.clone()]),
        (_, true) => Some(vec![a.clone()]),
        _ => None,
    };
    let (name, mut arithmetic) = (reduction.operator.name(), Arithmetic::Plain);
    let mut subtracts = |operator: &str| {
        let subtracts = name == "+" && operator == "-" && !target.is_indexed();
        if subtracts {
            arithmetic = Arithmetic::Subtracting;
        }
        subtracts
    };
    let operands = match (expr, bare(value), condition) {
        (Expr::Binary(update), ..) => {
            let operator = text(&update.op);
            let operator = operator.strip_suffix('=')?;
            (operator == name || operator.repeat(2) == name || subtracts(operator))
                .then(|| vec![(**value).clone()])?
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
            (is_target(old) && text(bare(new)) == text(bare(value)))
                .then(|| vec![(**value).clone()])?
        }
        (_, _, Some(_)) => return None,
        (_, Expr::Lit(flag), _) => matches!(
            (name.as_str(), text(flag).as_str()),
            ("|" | "||", "true") | ("&" | "&&", "false")
        )
        .then(|| vec![(**value).clone()])?,
        (_, Expr::Binary(binary), _) if text(&binary.op) == name && is_target(&binary.right) => {
            vec![(*binary.left).clone()]
        }
        (_, mut sum @ Expr::Binary(_), _) => {
            let mut operands = Vec::new();
            while let Expr::Binary(binary) = sum {
                (text(&binary.op) == name || subtracts(&text(&binary.op))).then_some(())?;
                operands.insert(0, (*binary.right).clone());
                sum = bare(&binary.left);
            }
            is_target(sum).then_some(operands)?
        }
        (_, Expr::MethodCall(call), _) if call.args.len() == 1 => {
            match (name.as_str(), call.method.to_string().as_str()) {
                ("+", "wrapping_add") | ("*", "wrapping_mul") => arithmetic = Arithmetic::Wrapping,
                _ => is_named(&reduction.operator, &call.method).then_some(())?,
            }
            let (mut first, mut later) = (call, Vec::new());
            while let Expr::MethodCall(earlier) = bare(&first.receiver)
                && !is_target(&first.args[0])
                && (&earlier.method, earlier.args.len()) == (&call.method, 1)
            {
                later.insert(0, first.args[0].clone());
                first = earlier;
            }
            [other(&first.receiver, &first.args[0])?, later].concat()
        }
        (_, Expr::Call(call), _) if call.args.len() == 2 => {
            let Expr::Path(function) = bare(&call.func) else { return None };
            is_named(&reduction.operator, &function.path.segments.last()?.ident)
                .then(|| other(&call.args[0], &call.args[1]))??
        }
        _ => return None,
    };
    Some(Update { target, operands, arithmetic })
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
