//! The form of each operation on numbers.

use omp_device::abi::{Node, NodeId, Op};

use super::form::{Form, Range};
use super::knowledge::{Facts, Knowledge};

impl Knowledge<'_> {
    /// A form that equals `node` in its low bits, if anything is known of it.
    pub(super) fn number(&mut self, node: &Node) -> Option<Form> {
        let Node { op, bits, context, operands: [a, b, c, d] } = *node;
        let is_signed = c == 1;
        // These wrap as their forms do, so they need no ranges.
        match op {
            Op::Constant => return Some((i128::from(b) << 32 | i128::from(a)).into()),
            Op::Add => return self.form(a).plus_times(1, self.form(b)),
            Op::Sub => return self.form(a).minus(self.form(b)),
            Op::Truncate => return Some(self.form(a).clone()),
            Op::Shl => return self.form(a).times(self.power(b, bits)?),
            _ => {}
        }
        let facts = &self.facts(context).clone();
        match op {
            Op::Within => {
                let (start, [least, _]) = self.exact(a, true, facts)?;
                let (end, [_, most]) = self.exact(b, true, facts)?;
                let last = end.plus(-1)?;
                Some(self.related([least, most - 1], |it| [it.minus(&start), last.minus(it)]))
            }
            Op::Mul => self.product(a, b, facts),
            Op::Div | Op::Rem => self.division(op == Op::Rem, [a, b], is_signed, facts),
            Op::Shr => {
                let (dividend, [least, most]) = self.read(a, is_signed, facts);
                match self.power(b, bits) {
                    Some(power) => self.floor(false, &dividend, power, facts),
                    None => Some(self.variable([least.min(0), most.max(0)])),
                }
            }
            Op::Min | Op::Max => self.extreme(op == Op::Max, [a, b], is_signed, facts),
            Op::Extend => Some(self.read(a, is_signed, facts).0),
            Op::BitAnd | Op::BitOr | Op::BitXor => self.bitwise(op, [a, b], facts),
            Op::Either => self.either([[a, b], [c, d]]),
            Op::Rounds => self.rounds(node, facts),
            Op::Counter => self.counter(a, facts).or_else(|| Some(self.form(b).clone())),
            _ => None,
        }
    }

    /// Two to the power `node`, if that is a constant by which so many `bits` can be shifted.
    fn power(&self, node: NodeId, bits: u32) -> Option<i128> {
        self.form(node).value().filter(|shift| (0..bits.into()).contains(shift)).map(|it| 1 << it)
    }

    fn product(&mut self, a: NodeId, b: NodeId, facts: &Facts) -> Option<Form> {
        match (self.form(a).value(), self.form(b).value()) {
            (Some(factor), _) => self.form(b).times(factor),
            (_, Some(factor)) => self.form(a).times(factor),
            _ => {
                let [a, b] = [a, b].map(|node| self.range(self.form(node), facts));
                Some(self.variable(product_range(a?, b?)?))
            }
        }
    }

    /// The quotient of `dividend` and the positive `divisor`, rounded down; or what remains.
    fn floor(
        &mut self,
        remains: bool,
        dividend: &Form,
        divisor: i128,
        facts: &Facts,
    ) -> Option<Form> {
        let [whole, rest] = dividend.split(divisor);
        let [least, most] = self.range(&rest, facts)?.map(|end| end.div_euclid(divisor));
        if least == most {
            return if remains { rest.plus(-least * divisor) } else { whole.plus(least) };
        }
        let [least, most] = self.range(dividend, facts)?;
        if remains {
            let not_more = |it: &Form| dividend.minus(it).filter(|_| least >= 0);
            let most = if least >= 0 { most.min(divisor - 1) } else { divisor - 1 };
            return Some(self.related([0, most], |it| [not_more(it)]));
        }
        Some(self.related([least, most].map(|end| end.div_euclid(divisor)), |quotient| {
            let rest = dividend.plus_times(-divisor, quotient);
            [rest.as_ref().and_then(|rest| Form::from(divisor - 1).minus(rest)), rest]
        }))
    }

    /// A division by zero is never reached, so the divisor is at least 1 in size.
    fn division(
        &mut self,
        remains: bool,
        [a, b]: [NodeId; 2],
        is_signed: bool,
        facts: &Facts,
    ) -> Option<Form> {
        let (dividend, [least, most]) = self.read(a, is_signed, facts);
        let (divisor, [low, high]) = self.read(b, is_signed, facts);
        match (dividend.value(), divisor.value()) {
            (Some(a), Some(b)) => {
                Some(if remains { a.checked_rem(b)? } else { a.checked_div(b)? }.into())
            }
            (_, Some(divisor @ 1..)) if least >= 0 => {
                self.floor(remains, &dividend, divisor, facts)
            }
            _ if remains => {
                let size = (low.abs().max(high.abs()) - 1).max(0);
                let below = |it: &Form| divisor.plus(-1)?.minus(it).filter(|_| low >= 0);
                Some(self.related([least.clamp(-size, 0), most.clamp(0, size)], |it| [below(it)]))
            }
            _ if low >= 0 => {
                Some(self.variable([least.min(0), most.max(0)].map(|it| it / low.max(1))))
            }
            _ => Some(self.variable([least.min(-most), most.max(-least)])),
        }
    }

    fn extreme(
        &mut self,
        is_max: bool,
        operands: [NodeId; 2],
        is_signed: bool,
        facts: &Facts,
    ) -> Option<Form> {
        let [(a, a_range), (b, b_range)] = operands.map(|node| self.read(node, is_signed, facts));
        let [least, most] = self.range(&a.minus(&b)?, facts)?;
        if least >= 0 || most <= 0 {
            return Some(if (least >= 0) == is_max { a } else { b });
        }
        let pick = if is_max { i128::max } else { i128::min };
        let beyond =
            |it: &Form, other: &Form| if is_max { it.minus(other) } else { other.minus(it) };
        let range = [0, 1].map(|end| pick(a_range[end], b_range[end]));
        Some(self.related(range, |it| [beyond(it, &a), beyond(it, &b)]))
    }

    fn bitwise(&mut self, op: Op, [a, b]: [NodeId; 2], facts: &Facts) -> Option<Form> {
        let [a, b] = if self.form(a).value().is_some() { [b, a] } else { [a, b] };
        let is_power = |value: i128| value > 0 && value & (value - 1) == 0;
        let form = self.form(a).clone();
        match (op, form.value(), self.form(b).value()) {
            (Op::BitAnd, Some(a), Some(b)) => Some((a & b).into()),
            (Op::BitOr, Some(a), Some(b)) => Some((a | b).into()),
            (Op::BitXor, Some(a), Some(b)) => Some((a ^ b).into()),
            (Op::BitXor, _, Some(-1)) => Form::from(-1).minus(&form),
            (Op::BitAnd, _, Some(mask)) if is_power(mask + 1) => {
                self.floor(true, &form, mask + 1, facts)
            }
            (Op::BitAnd, _, Some(mask)) if is_power(-mask) => {
                self.floor(false, &form, -mask, facts)?.times(-mask)
            }
            _ => {
                let [(_, [_, a]), (_, [_, b])] = [a, b].map(|node| self.read(node, false, facts));
                let ones = (1 << (128 - a.max(b).max(0).leading_zeros())) - 1;
                Some(self.variable([0, if op == Op::BitAnd { a.min(b) } else { ones }]))
            }
        }
    }

    /// One of two numbers, each with the context in which it is chosen.
    fn either(&mut self, [[a, if_a], [b, if_b]]: [[NodeId; 2]; 2]) -> Option<Form> {
        if !self.is_reached(if_b) || self.form(a) == self.form(b) {
            return Some(self.form(a).clone());
        } else if !self.is_reached(if_a) {
            return Some(self.form(b).clone());
        }
        let [a, b] =
            [[a, if_a], [b, if_b]].map(|[it, given]| self.range(self.form(it), self.facts(given)));
        let ([a_least, a_most], [b_least, b_most]) = (a?, b?);
        Some(self.variable([a_least.min(b_least), a_most.max(b_most)]))
    }
}

/// The range of the product of numbers in these ranges.
pub(super) fn product_range([a, b]: Range, [c, d]: Range) -> Option<Range> {
    let corners = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
    Some([corners.into_iter().min()?, corners.into_iter().max()?])
}
