//! The bytes of a kernel's value that the runtime changes after it has made its proof.

use std::ops::Range;

use omp_device::abi::copy_plan::{CopyPlan, Handle, Root, Step, Target};

/// Whether any of them is among `bytes`.
pub fn overlap(plan: &CopyPlan, bytes: Range<usize>) -> bool {
    let changes = Changes { plan, bytes };
    plan.roots.iter().any(|root| match *root {
        Root::Value { at, ty } => changes.in_steps(at, &plan.types[ty].steps),
        Root::Reference { at, copy_at, ty } => {
            changes.in_word(at)
                || copy_at.is_some_and(|at| changes.in_steps(at, &plan.types[ty].steps))
        }
        Root::Address { at, .. } => changes.in_word(at),
        Root::Array { .. } | Root::Output { .. } | Root::Result { .. } => false,
    })
}

struct Changes<'a> {
    plan: &'a CopyPlan,
    bytes: Range<usize>,
}

impl Changes<'_> {
    fn in_word(&self, at: usize) -> bool {
        at < self.bytes.end && self.bytes.start < at + 8
    }

    fn in_steps(&self, base: usize, steps: &[Step]) -> bool {
        steps.iter().any(|step| match *step {
            Step::Array { at, count, ty } => {
                let ty = &self.plan.types[ty];
                (0..count).any(|index| self.in_steps(base + at + index * ty.size, &ty.steps))
            }
            Step::Enum { ref cases, .. } => cases.iter().any(|it| self.in_steps(base, &it.steps)),
            Step::Pointer { at, target: Target::Object { table_at, .. }, .. } => {
                self.in_word(base + at) || self.in_word(base + table_at)
            }
            Step::Handle { handle: Handle::Resident { value_at, ty }, .. } => {
                self.in_steps(base + value_at, &self.plan.types[ty].steps)
            }
            Step::Pointer { at, .. } | Step::Handle { at, .. } => self.in_word(base + at),
            // A kernel has no copy of a value that holds one of these.
            Step::Atomic { .. } | Step::Once { .. } => false,
        })
    }
}
