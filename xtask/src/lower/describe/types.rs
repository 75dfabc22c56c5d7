//! Describes the types that the language itself has: structs, enums, arrays, references and boxes.

use std::collections::{HashMap, HashSet};

use omp_device::abi::copy_plan::{
    Case, CopyPlan, Handle, Holding, Step, Target, TypeNumber, TypePlan,
};

use super::features;
use super::objects::{Objects, Tables};
use super::parts::Part;
use super::refusal::{Reason, Refusal, Verdict};
use crate::llvm::{DebugType, Kind};

/// The crates whose private fields would mean nothing in an error.
const LIBRARIES: [&str; 4] = ["core::", "alloc::", "std::", "hashbrown::"];

/// Writes one kernel's plan.
pub struct Describer<'a> {
    /// The plan so far.
    pub plan: CopyPlan,
    /// The program's trait objects.
    pub objects: &'a mut Objects,
    /// Those of them that the plan has.
    pub tables: Tables,
    numbers: HashMap<DebugType, TypeNumber>,
    /// The types that lead to the one that is being described. Each of them holds a pointer.
    unfinished: HashSet<TypeNumber>,
}

impl<'a> Describer<'a> {
    /// One with an empty plan.
    pub fn new(objects: &'a mut Objects) -> Self {
        let (plan, tables, numbers, unfinished) = Default::default();
        Self { plan, objects, tables, numbers, unfinished }
    }

    /// Whether a type is plain bytes.
    pub fn is_flat(&self, ty: TypeNumber) -> bool {
        self.plan.types[ty].steps.is_empty() && !self.unfinished.contains(&ty)
    }

    /// The number of `ty` in the plan.
    pub fn number(&mut self, ty: DebugType) -> Verdict<TypeNumber> {
        if let Some(&known) = self.numbers.get(&ty) {
            return Ok(known);
        }
        let (number, mut steps) = (self.plan.types.len(), Vec::new());
        self.plan.types.push(TypePlan {
            size: ty.size(),
            align: ty.align(),
            ..TypePlan::default()
        });
        self.numbers.insert(ty, number);
        self.unfinished.insert(number);
        self.steps(Part { at: 0, ty }, &mut steps).inspect_err(|_| _ = self.numbers.remove(&ty))?;
        self.unfinished.remove(&number);
        self.plan.types[number].steps = steps;
        Ok(number)
    }

    /// The same for the elements of something.
    pub fn element(&mut self, ty: DebugType) -> Verdict<TypeNumber> {
        self.number(ty).map_err(|refusal| refusal.behind("[_]"))
    }

    /// Adds the steps of `part`.
    pub fn steps(&mut self, part @ Part { at, ty }: Part, steps: &mut Vec<Step>) -> Verdict {
        let unknown = || Refusal::of(ty, Reason::Unknown);
        match ty.kind() {
            Kind::Scalar => {}
            Kind::Pointer if ty.size() == 0 => {}
            Kind::Array => {
                let element = ty.inner().ok_or_else(unknown)?;
                let (count, ty) = (ty.size() / element.size().max(1), self.element(element)?);
                steps.extend((!self.is_flat(ty)).then_some(Step::Array { at, count, ty }));
            }
            _ if ty.kind() == Kind::Pointer || part.wide_pointer().is_some() => {
                steps.push(self.reference(part)?);
            }
            Kind::Union => {
                let mut inside = Vec::new();
                let outcome = self.fields(part, &mut inside);
                outcome.ok().filter(|()| inside.is_empty()).ok_or_else(unknown)?;
            }
            Kind::Struct if features::choose_form_of(ty) => {
                return Err(Refusal::of(ty, Reason::Features));
            }
            Kind::Struct => match (self.container(part, steps)?, part.variants()) {
                (true, _) => {}
                (false, Some(variants)) => steps.extend(self.variants(variants, unknown())?),
                (false, None) => {
                    let is_private = LIBRARIES.iter().any(|start| ty.path().starts_with(start));
                    let whole =
                        |it: Refusal| if is_private { Refusal::of(ty, it.reason) } else { it };
                    self.fields(part, steps).map_err(whole)?;
                }
            },
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// Adds the steps of each field of `part`.
    pub fn fields(&mut self, part: Part, steps: &mut Vec<Step>) -> Verdict {
        part.fields().try_for_each(|(name, field)| {
            self.steps(field, steps).map_err(|refusal| refusal.behind(&format!(".{name}")))
        })
    }

    /// The step of an enum that has these `variants`, if it needs one.
    fn variants(&mut self, variants: Part, unknown: Refusal) -> Verdict<Vec<Step>> {
        let (mut cases, mut is_known) = (Vec::new(), true);
        let tags = variants.ty.fields().into_iter().map(DebugType::tag);
        // A variant without values may have a tag that another's data has too.
        for ((name, variant), tag) in
            variants.fields().zip(tags).filter(|it| !it.0.1.is_impossible())
        {
            let mut steps = Vec::new();
            self.fields(variant, &mut steps)
                .map_err(|refusal| refusal.behind(&format!(".{name}")))?;
            is_known &= tag != Some(None);
            cases.push(Case { tag: tag.flatten(), steps });
        }
        if cases.len() == 1 || cases.iter().all(|case| case.steps.is_empty()) {
            return Ok(cases.pop().map(|case| case.steps).unwrap_or_default());
        }
        let untagged = cases.iter().filter(|case| case.tag.is_none()).count();
        let tag = variants.ty.inner().and_then(|tag| Some((tag.offset(), tag.inner()?.size())));
        match tag.filter(|_| is_known && untagged <= 1) {
            Some((offset, size @ 1..=8)) => {
                let mask = u64::MAX >> (64 - 8 * size);
                cases.iter_mut().for_each(|case| case.tag = case.tag.map(|tag| tag & mask));
                Ok(vec![Step::Enum { at: variants.at + offset, size, cases }])
            }
            _ => Err(unknown),
        }
    }

    /// The step of a reference or a box.
    fn reference(&mut self, part: Part) -> Verdict<Step> {
        let name = part.ty.name();
        let kinds = [
            ("&mut ", Holding::Exclusive),
            ("&", Holding::Shared),
            ("alloc::boxed::Box<", Holding::Owned),
        ];
        let found = kinds.into_iter().find_map(|(start, it)| Some((name.strip_prefix(start)?, it)));
        let Some((target, holding)) = found else {
            let reason = if name.starts_with('*') { Reason::Unknown } else { Reason::Function };
            return Err(Refusal::of(part.ty, reason));
        };
        self.pointer(part, holding, target, Some)
    }

    /// The step of the pointer `part`, whose target's type has a name that starts with `name`. `value`
    /// gives that type from the one that the pointer names.
    pub fn pointer(
        &mut self,
        part: Part,
        holding: Holding,
        name: &str,
        value: impl FnOnce(DebugType) -> Option<DebugType>,
    ) -> Verdict<Step> {
        let unknown = || Refusal::of(part.ty, Reason::Unknown);
        let (address, other) = part.wide_pointer().map_or((part, None), |(a, b)| (a, Some(b)));
        let ty = address.ty.inner().and_then(value).ok_or_else(unknown)?;
        let is_text = name.split([',', '>']).next() == Some("str");
        let target = match other {
            None => Target::One { ty: self.number(ty)? },
            Some(len_at) if is_text || name.starts_with('[') => {
                Target::Vector { ty: self.element(ty)?, len_at, capacity_at: len_at }
            }
            Some(table_at) if name.trim_start_matches('(').starts_with("dyn ") => {
                Target::Object { of: self.objects_of(ty)?, table_at }
            }
            Some(_) => return Err(unknown()),
        };
        self.plan.borrows_flat |= matches!(holding, Holding::Shared | Holding::Exclusive)
            && match target {
                Target::One { ty } | Target::Vector { ty, .. } => self.is_flat(ty),
                _ => true,
            };
        Ok(Step::Pointer { at: address.at, holding, target })
    }

    /// The plan, once it knows which of its types are open.
    pub fn finish(mut self) -> CopyPlan {
        let is_newly_open = |plan: &CopyPlan, ty: &TypePlan| !ty.is_open && opens(plan, &ty.steps);
        while let Some(next) = self.plan.types.iter().rposition(|ty| is_newly_open(&self.plan, ty))
        {
            self.plan.types[next].is_open = true;
        }
        self.plan
    }
}

/// Whether `steps` make their type open, as far as is known of the others.
fn opens(plan: &CopyPlan, steps: &[Step]) -> bool {
    use Target::*;
    steps.iter().any(|step| match *step {
        Step::Array { ty, .. } => plan.types[ty].is_open,
        Step::Enum { ref cases, .. } => cases.iter().any(|case| opens(plan, &case.steps)),
        Step::Pointer { holding: Holding::Shared | Holding::Exclusive | Holding::Weak, .. } => true,
        Step::Pointer { target: Object { of, .. }, .. } => {
            plan.traits[of].implementors.iter().any(|it| plan.types[it.ty].is_open)
        }
        Step::Pointer {
            target: One { ty } | Vector { ty, .. } | Ring { ty, .. } | Table { ty, .. } | Strided { ty, .. },
            ..
        } => plan.types[ty].is_open,
        Step::Atomic { .. } | Step::Once { .. } | Step::Handle { .. } => true,
    })
}

/// Whether a value with these `steps` must be read where it is, and not from a copy of its bytes.
pub fn is_pinned(plan: &CopyPlan, steps: &[Step]) -> bool {
    steps.iter().any(|step| match *step {
        Step::Array { ty, .. } | Step::Handle { handle: Handle::Resident { ty, .. }, .. } => {
            is_pinned(plan, &plan.types[ty].steps)
        }
        Step::Enum { ref cases, .. } => cases.iter().any(|case| is_pinned(plan, &case.steps)),
        Step::Pointer { .. } | Step::Handle { handle: Handle::Buffer { .. }, .. } => false,
        Step::Atomic { .. } | Step::Once { .. } | Step::Handle { handle: Handle::Held, .. } => true,
    })
}

/// Whether a value of this type may point to what another value owns too.
pub fn may_share(plan: &CopyPlan, ty: TypeNumber) -> bool {
    fn counts(steps: &[Step]) -> bool {
        steps.iter().any(|step| match step {
            Step::Enum { cases, .. } => cases.iter().any(|case| counts(&case.steps)),
            step => matches!(step, Step::Pointer { holding: Holding::Counted, .. }),
        })
    }
    // It need not be this type that has the `Arc`; to think so costs only time.
    plan.types[ty].is_open || plan.types.iter().any(|other| counts(&other.steps))
}
