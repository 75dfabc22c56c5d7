//! How far the serial loops inside an iteration go.

use omp_device::abi::{LoopTest, Node, NodeId};

use super::form::{Form, Range, limits};
use super::knowledge::{Facts, Knowledge};

/// A counter that rises while it is below an end, and cannot wrap on its way. For one that falls,
/// all of this is negated.
struct Climb {
    /// -1 if it has been negated, and else 1.
    sign: i128,
    start: Form,
    starts: Range,
    steps: Range,
    /// The most that the end can be.
    end: i128,
}

impl Knowledge<'_> {
    fn climb(&self, rounds: &Node, facts: &Facts) -> Option<Climb> {
        let [start, step, bound, test] = rounds.operands;
        let has = |flag| test & flag != 0;
        let sign = if has(LoopTest::FALLING) { -1 } else { 1 };
        let turned = |[least, most]: Range| if sign == 1 { [least, most] } else { [-most, -least] };
        let (start, starts) = self.exact(start, has(LoopTest::SIGNED), facts)?;
        let steps = turned(self.exact(step, true, facts)?.1);
        let [_, bound] = turned(self.exact(bound, has(LoopTest::SIGNED), facts)?.1);
        let end = bound + i128::from(has(LoopTest::INCLUSIVE));
        let [_, limit] = turned(limits(rounds.bits, has(LoopTest::SIGNED)));
        let is_safe = !has(LoopTest::DIFFERS) && steps[0] > 0 && end - 1 + steps[1] <= limit;
        is_safe.then_some(Climb {
            sign,
            start: start.times(sign)?,
            starts: turned(starts),
            steps,
            end,
        })
    }

    /// The form of an `Op::Rounds`.
    pub(super) fn rounds(&mut self, node: &Node, facts: &Facts) -> Option<Form> {
        let [start, step, bound, test] = node.operands;
        if test & LoopTest::DIFFERS == 0 {
            let Climb { starts: [start, _], steps: [step, _], end, .. } =
                self.climb(node, facts)?;
            return Some(self.variable([0, ((end - start).max(0) + step - 1) / step]));
        }
        // If the bound is a whole number of steps ahead, the counter meets it.
        let step = self.form(step).value().filter(|&step| step != 0)?;
        let ahead = self.form(bound).minus(self.form(start))?.times(step.signum())?;
        let (ahead, [_, most]) = self.unwrapped(&ahead, node.bits, false, facts)?;
        let [steps, rest] = ahead.split(step.abs());
        (rest.value() == Some(0))
            .then(|| self.related([0, most / step.abs()], |it| [steps.minus(it)]))
    }

    /// The form of the counter of the loop `rounds`, if its step varies. The product of the step and
    /// the rounds would then have far too wide a range.
    pub(super) fn counter(&mut self, rounds: NodeId, facts: &Facts) -> Option<Form> {
        let node = &self.nodes[rounds as usize];
        self.form(node.operands[1]).value().is_none().then_some(())?;
        let Climb { sign, start, starts, steps, end } = self.climb(node, facts)?;
        let range = [starts[0], starts[1].max(end - 1 + steps[1])];
        self.related(range, |it| [it.minus(&start)]).times(sign)
    }
}
