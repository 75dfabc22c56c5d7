//! Decides conditions, and turns those that are given into facts.

use std::rc::Rc;

use omp_device::abi::{Node, NodeId, Op};

use super::form::{Form, Range, limits};
use super::knowledge::{Facts, Knowledge};
use super::numbers::product_range;

impl Knowledge<'_> {
    /// What `truth` is wherever `facts` hold, if that is certain.
    pub(super) fn decide(&self, truth: NodeId, facts: &Facts) -> Option<bool> {
        let Node { op, bits, operands: [a, b, c, _], .. } = self.nodes[truth as usize];
        match op {
            Op::Not => self.decide(a, facts).map(|it| !it),
            Op::Both => {
                let first = self.decide(a, facts);
                let second = || match first {
                    Some(_) => self.decide(b, facts),
                    None => self.decide(b, &self.with(facts, a, true)),
                };
                if first == Some(false) || !second()? { Some(false) } else { first }
            }
            Op::Equal => {
                let difference = self.form(a).minus(self.form(b))?;
                match self.unwrapped(&difference, bits, false, facts)?.1 {
                    [0, 0] => Some(true),
                    [least, _] => (least > 0).then_some(false),
                }
            }
            Op::Less => {
                let [least, most] = match [a, b].map(|node| self.exact(node, c == 1, facts)) {
                    [Some((a, _)), Some((b, _))] => self.range(&b.minus(&a)?, facts)?,
                    [a, b] => {
                        let [a, b] = [a, b].map(|it| it.map_or(limits(bits, c == 1), |it| it.1));
                        [b[0] - a[1], b[1] - a[0]]
                    }
                };
                (least > 0 || most <= 0).then_some(least > 0)
            }
            Op::Overflows => {
                let ([least, most], [lowest, highest]) =
                    (self.result(a, c == 1, facts)?, limits(bits, c == 1));
                (least >= lowest && most <= highest).then_some(false)
            }
            _ => None,
        }
    }

    /// The range that the sum, difference or product `node` would have if it did not wrap.
    fn result(&self, node: NodeId, is_signed: bool, facts: &Facts) -> Option<Range> {
        let Node { op, operands: [a, b, ..], .. } = self.nodes[node as usize];
        let [a, b] = [a, b].map(|node| self.exact(node, is_signed, facts));
        let ((a, a_range), (b, b_range)) = (a?, b?);
        match op {
            Op::Add => self.range(&a.plus_times(1, &b)?, facts),
            Op::Sub => self.range(&a.minus(&b)?, facts),
            Op::Mul => product_range(a_range, b_range),
            _ => None,
        }
    }

    /// The facts of `context` where `truth` is `value`, or `None` if it never is.
    pub(super) fn given(&self, context: NodeId, truth: NodeId, value: bool) -> Option<Rc<Facts>> {
        let facts = self.facts(context);
        match self.decide(truth, facts) {
            Some(known) => (known == value).then(|| facts.clone()),
            None => Some(self.with(facts, truth, value).into()),
        }
    }

    fn with(&self, facts: &Facts, truth: NodeId, value: bool) -> Facts {
        let mut facts = facts.clone();
        self.learn(&mut facts, truth, value);
        facts
    }

    /// Adds to `facts` what follows if `truth` is `value`.
    fn learn(&self, facts: &mut Facts, truth: NodeId, value: bool) {
        let node @ Node { op, operands: [a, b, ..], .. } = self.nodes[truth as usize];
        let learnt = match op {
            Op::Not => return self.learn(facts, a, !value),
            Op::Both if value => {
                return [a, b].into_iter().for_each(|it| self.learn(facts, it, true));
            }
            Op::Both if self.decide(a, facts) == Some(true) => return self.learn(facts, b, false),
            Op::Both if self.decide(b, facts) == Some(true) => return self.learn(facts, a, false),
            Op::Equal => self.equality(&node, value, facts),
            Op::Less => self.order(&node, value, facts),
            _ => None,
        };
        learnt.into_iter().flatten().flatten().for_each(|form| self.assume(facts, form));
    }

    /// The forms that are not negative if an `Op::Equal` is `value`.
    fn equality(&self, node: &Node, value: bool, facts: &Facts) -> Option<[Option<Form>; 2]> {
        let difference = self.form(node.operands[0]).minus(self.form(node.operands[1]))?;
        let [least, most] = self.range(&difference, facts)?;
        let negated = difference.times(-1)?;
        if value {
            return (least.abs().max(most.abs()) >> node.bits == 0)
                .then_some([Some(difference), Some(negated)]);
        }
        Some([difference.plus(-1).filter(|_| least == 0), negated.plus(-1).filter(|_| most == 0)])
    }

    /// The same for an `Op::Less`.
    fn order(&self, node: &Node, value: bool, facts: &Facts) -> Option<[Option<Form>; 2]> {
        let [a, b, c, _] = node.operands;
        let (lower, upper, gap) = if value { (a, b, 1) } else { (b, a, 0) };
        let (upper, [_, most]) = self.exact(upper, c == 1, facts)?;
        let lower = match self.exact(lower, c == 1, facts) {
            Some((lower, _)) => lower,
            // Without a sign, a negative number is a very large one. So one comparison tests both ends.
            None if c == 0 && most >> (node.bits - 1) == 0 => self.exact(lower, true, facts)?.0,
            None => return None,
        };
        Some([upper.minus(&lower)?.plus(-gap), Some(lower).filter(|_| c == 0)])
    }
}
