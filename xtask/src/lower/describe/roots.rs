//! Finds the user's types in a kernel's, and writes the plan for them.

use omp_device::abi::copy_plan::{CopyPlan, Root};

use super::objects::Objects;
use super::parts::Part;
use super::refusal::{Reason, Refusal, Verdict};
use super::types::{Describer, is_pinned, may_share};
use crate::llvm::{DebugType, Kind};

/// The fields of a kernel that the runtime fills with the device's own addresses.
const RUNTIME_FIELDS: [&str; 2] = ["header", "slots"];

/// A type of the user's that a kernel cannot have.
#[derive(PartialEq)]
pub struct Refused {
    /// Whether it is an array's element, and not a captured value.
    pub is_element: bool,
    /// The type.
    pub holder: String,
    /// What in it cannot be copied.
    pub refusal: Refusal,
}

struct Search<'a> {
    describer: Describer<'a>,
    refused: Vec<Refused>,
    /// Whether the kernel is a chain's, whose closures hold what they capture.
    is_chain: bool,
}

/// The slot of an array, which is the last parameter of its type but one.
fn slot_of(ty: DebugType) -> Option<usize> {
    ty.name().rsplit(", ").nth(1)?.parse().ok()
}

fn is_closure(ty: DebugType) -> bool {
    ty.kind() == Kind::Struct && ty.name().starts_with("{closure")
}

impl Search<'_> {
    /// Adds what `root` makes of the number of `ty`, and of whether that is flat.
    fn add(
        &mut self,
        ty: DebugType,
        is_element: bool,
        root: impl FnOnce(usize, bool) -> Verdict<Option<Root>>,
    ) {
        let found = self.describer.number(ty).and_then(|it| root(it, self.describer.is_flat(it)));
        match found {
            Ok(root) => self.describer.plan.roots.extend(root),
            Err(refusal) => self.refused.push(Refused { is_element, holder: ty.name(), refusal }),
        }
    }

    fn value(&mut self, Part { at, ty }: Part) {
        self.add(ty, false, |ty, is_flat| Ok((!is_flat).then_some(Root::Value { at, ty })));
    }

    /// Has the runtime put the address of a chain's array in its `cells`, and gives its slot.
    fn address(&mut self, cells: Part) -> Option<usize> {
        let slot = slot_of(cells.ty)?;
        self.describer.plan.roots.push(Root::Address { at: cells.word("address")?, slot });
        Some(slot)
    }

    /// Descends through omp-device's own types. It gives `None` if they are not as it expects.
    fn search(&mut self, part @ Part { ty, .. }: Part) -> Option<()> {
        let path = ty.path();
        match path.as_str() {
            "omp_device::views::capture::Copied" => self.value(part.field("captured")?),
            "omp_device::views::referent::Referent" => {
                let (at, room, value) =
                    (part.word("address")?, part.field("copy")?, ty.type_argument()?);
                let fits = value.size() <= room.ty.size() && value.align() <= room.ty.align();
                let copy_at = fits.then_some(room.at);
                self.add(value, false, |ty, _| Ok(Some(Root::Reference { at, copy_at, ty })));
            }
            "omp_device::views::capture::Span" => {
                let slot = slot_of(ty)?;
                let root = |ty, is_flat: bool| Ok((!is_flat).then_some(Root::Array { slot, ty }));
                self.add(ty.type_argument()?, true, root);
            }
            "omp_device::chains::sources::Cells" => {
                let slot = self.address(part)?;
                let root = |ty, is_flat: bool| Ok((!is_flat).then_some(Root::Array { slot, ty }));
                self.add(ty.type_argument()?, true, root);
            }
            "omp_device::chains::sources::Output" => {
                let slot = self.address(part.field("0")?)?;
                let root = |ty, is_flat: bool| Ok((!is_flat).then_some(Root::Output { slot, ty }));
                self.add(ty.type_argument()?, true, root);
            }
            "omp_device::chains::sweep::Gives" => {
                self.add(ty.type_argument()?, false, |ty, is_flat| {
                    Ok((!is_flat).then_some(Root::Result { ty }))
                });
            }
            // Reductions are joined on the host too, so they have plain bytes.
            _ if path.starts_with("omp_device::sharing::scalar_reduction::") => {
                let result = ty.type_argument()?;
                part.fields().for_each(|(_, field)| {
                    self.flat(if field.ty.size() > 0 { field.ty } else { result })
                });
            }
            _ if is_closure(ty) && self.is_chain => {
                part.fields().try_for_each(|it| self.search(it.1))?
            }
            _ if path.starts_with("omp_device::") || path.starts_with('(') => {
                part.fields().try_for_each(|(_, field)| self.search(field))?;
            }
            _ if is_closure(ty) || self.is_chain => self.value(part),
            _ => self.flat(ty),
        }
        Some(())
    }

    fn flat(&mut self, ty: DebugType) {
        let refusal = Refusal::of(ty, Reason::NotFlat);
        self.add(ty, false, |_, is_flat| if is_flat { Ok(None) } else { Err(refusal) });
    }
}

/// The plan of the kernel whose value is of the type `program`, and what is wrong with it. It gives
/// `None` if the type is none of omp-device's.
pub fn plan(program: DebugType, objects: &mut Objects) -> Option<(CopyPlan, Vec<Refused>)> {
    let is_sort = program.path().starts_with("omp_device::sorting::");
    let is_chain = is_sort || program.path().starts_with("omp_device::chains::");
    let mut search = Search { describer: Describer::new(objects), refused: Vec::new(), is_chain };
    let mut fields =
        Part { at: 0, ty: program }.fields().filter(|it| !RUNTIME_FIELDS.contains(&&*it.0));
    fields.try_for_each(|(_, field)| search.search(field))?;
    let mut plan = search.describer.finish();
    plan.has_copies = !plan.roots.iter().any(|root| match *root {
        Root::Reference { copy_at: Some(_), ty, .. } => is_pinned(&plan, &plan.types[ty].steps),
        Root::Output { ty, .. } | Root::Result { ty } => plan.types[ty].is_open,
        _ => false,
    });
    plan.gives_pointers = plan.roots.iter().any(|root| match *root {
        Root::Output { ty, .. } | Root::Result { ty } => may_share(&plan, ty),
        Root::Array { .. } => is_sort,
        _ => false,
    });
    Some((plan, search.refused))
}
