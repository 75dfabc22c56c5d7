//! Bounds a linear form under linear facts, by Fourier and Motzkin's elimination.
//!
//! A fact is a form that is not negative. Two facts in which a variable has opposite signs add up to
//! one without it. When all variables are gone but one that stands for the form, what is left bounds
//! the form. A fact may always be dropped, which only weakens the bound.

use num_integer::Integer;

use super::form::{Form, Variable};

/// Stands for the form that is bounded.
const GOAL: Variable = Variable::MAX;

/// The most facts that are kept, since their number can grow very fast.
const MOST_FACTS: usize = 96;

/// Adds `fact`, in its strongest form for integers, unless `facts` already say as much.
fn add(facts: &mut Vec<Form>, mut fact: Form) {
    let divisor =
        fact.terms.iter().fold(0, |divisor, (_, factor)| factor.unsigned_abs().gcd(&divisor));
    let Ok(divisor @ 1..) = i128::try_from(divisor) else { return };
    if divisor > 1 {
        fact.constant = fact.constant.div_euclid(divisor);
        fact.terms.iter_mut().for_each(|(_, factor)| *factor /= divisor);
    }
    if let Some(known) = facts.iter_mut().find(|known| known.terms == fact.terms) {
        known.constant = known.constant.min(fact.constant);
    } else if facts.len() < MOST_FACTS {
        facts.push(fact);
    }
}

/// What `facts` say of the variables other than `variable`.
fn eliminate(facts: Vec<Form>, variable: Variable) -> Vec<Form> {
    let (mut others, with): (Vec<_>, Vec<_>) =
        facts.into_iter().partition(|fact| fact.factor(variable) == 0);
    for lower in with.iter().filter(|fact| fact.factor(variable) > 0) {
        for upper in with.iter().filter(|fact| fact.factor(variable) < 0) {
            let sum = || {
                let scaled = lower.times(upper.factor(variable).checked_neg()?)?;
                scaled.plus_times(lower.factor(variable), upper)
            };
            sum().into_iter().for_each(|fact| add(&mut others, fact));
        }
    }
    others
}

/// Bounds on `form` from below and from above, where `given` has only `variables`.
pub(super) fn bounds(
    form: &Form,
    given: Vec<Form>,
    mut variables: Vec<Variable>,
) -> [Option<i128>; 2] {
    let (goal, mut facts) = (Form::of(GOAL), Vec::new());
    let equal = [form.minus(&goal), goal.minus(form)].into_iter().flatten();
    equal.chain(given).for_each(|fact| add(&mut facts, fact));
    loop {
        let pairs = |variable: Variable| {
            let count =
                |sign| facts.iter().filter(|it| it.factor(variable).signum() == sign).count();
            count(1) * count(-1)
        };
        let Some(next) = (0..variables.len()).min_by_key(|&at| pairs(variables[at])) else { break };
        facts = eliminate(facts, variables.swap_remove(next));
    }
    let constant =
        |sign| facts.iter().find(|it| it.terms[..] == [(GOAL, sign)]).map(|it| it.constant);
    [constant(1).and_then(i128::checked_neg), constant(-1)]
}
