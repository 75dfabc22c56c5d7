//! The rules for library types, each known by its path.
//!
//! A rule reads every offset from the type's description. If a field is not as it expects, as may be in
//! another release of the library, the type is refused.

use omp_device::abi::copy_plan::{Handle, Holding, Step, Target};

use super::parts::Part;
use super::refusal::{Reason, Refusal, Verdict};
use super::types::Describer;
use crate::llvm::Kind;

/// Why a rule gives no steps.
enum Failure {
    /// The type is not as the rule expects.
    Unexpected,
    Refused(Refusal),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

fn expect<T>(found: Option<T>) -> Result<T, Failure> {
    found.ok_or(Failure::Unexpected)
}

/// The offset of the one pointer in the field at `path`.
fn address(part: Part, path: &str) -> Result<usize, Failure> {
    expect(part.field(path).filter(|it| it.ty.size() == 8).and_then(Part::pointer).map(|it| it.at))
}

type Steps = Result<Vec<Step>, Failure>;

impl Describer<'_> {
    /// Adds the steps of `part` if there is a rule for it, and says whether there is.
    pub fn container(&mut self, part: Part, steps: &mut Vec<Step>) -> Verdict<bool> {
        let refuse = |reason| Err(Refusal::of(part.ty, reason));
        let found = match part.ty.path().as_str() {
            "core::cell::UnsafeCell" => return refuse(Reason::Cell),
            "std::os::fd::owned::OwnedFd" => return refuse(Reason::System),
            "alloc::vec::Vec" => self.vector(part, ["buf.inner.ptr", "len", "buf.inner.cap"]),
            "ndarray::data_repr::OwnedRepr" => self.vector(part, ["ptr", "len", "capacity"]),
            "alloc::collections::vec_deque::VecDeque" => self.ring(part),
            "alloc::sync::Arc" => self.counted(part, Holding::Counted),
            "alloc::sync::Weak" => self.counted(part, Holding::Weak),
            "hashbrown::raw::RawTable" | "hashbrown::raw::inner::RawTable" => self.table(part),
            "std::sync::once_lock::OnceLock" => self.once(part),
            "ndarray::ArrayBase" => self.array(part),
            "omp_device::sharing::atomic::Atomic" => self.atomic(part),
            path if path.starts_with("core::sync::atomic::Atomic") => self.atomic(part),
            "omp_host::api::buffer::Buffer" => self.buffer(part),
            "omp_host::arrays::mapped::Mapped" => self.hold(part),
            "omp_host::api::resident::Resident" => self.resident(part),
            _ => return Ok(false),
        };
        match found {
            Ok(found) => steps.extend(found),
            Err(Failure::Unexpected) => return refuse(Reason::Unknown),
            Err(Failure::Refused(refusal)) => return Err(refusal),
        }
        Ok(true)
    }

    /// The number of the type of the elements of `part`.
    fn elements_of(&mut self, part: Part) -> Result<usize, Failure> {
        Ok(self.element(expect(part.ty.type_argument())?)?)
    }

    fn vector(&mut self, part: Part, [pointer, len, capacity]: [&str; 3]) -> Steps {
        let (len_at, capacity_at) = (expect(part.word(len))?, expect(part.word(capacity))?);
        let target = Target::Vector { ty: self.elements_of(part)?, len_at, capacity_at };
        Ok(vec![Step::Pointer { at: address(part, pointer)?, holding: Holding::Owned, target }])
    }

    fn ring(&mut self, part: Part) -> Steps {
        let [len_at, capacity_at, head_at] =
            ["len", "buf.inner.cap", "head"].map(|it| part.word(it));
        let (len_at, capacity_at, head_at) =
            (expect(len_at)?, expect(capacity_at)?, expect(head_at)?);
        let target = Target::Ring { ty: self.elements_of(part)?, len_at, capacity_at, head_at };
        Ok(vec![Step::Pointer {
            at: address(part, "buf.inner.ptr")?,
            holding: Holding::Owned,
            target,
        }])
    }

    fn counted(&mut self, part: Part, holding: Holding) -> Steps {
        let name = part.ty.name();
        let value = |ty| {
            let inner = Part { at: 0, ty };
            let has_counts = (inner.word("strong"), inner.word("weak")) == (Some(0), Some(8));
            inner.field("data").filter(|_| has_counts).map(|data| data.ty)
        };
        let pointer = expect(part.field("ptr").and_then(Part::pointer))?;
        Ok(vec![self.pointer(pointer, holding, expect(name.split_once('<'))?.1, value)?])
    }

    fn table(&mut self, part: Part) -> Steps {
        let (len_at, mask_at) = (part.word("table.items"), part.word("table.bucket_mask"));
        let (len_at, mask_at) = (expect(len_at)?, expect(mask_at)?);
        let target = Target::Table { ty: self.elements_of(part)?, len_at, mask_at };
        Ok(vec![Step::Pointer {
            at: address(part, "table.ctrl")?,
            holding: Holding::Owned,
            target,
        }])
    }

    fn once(&mut self, part: Part) -> Steps {
        let state = expect(part.field("once").filter(|state| state.ty.size() == 4))?;
        let (value_at, ty) = (expect(part.field("value"))?.at, expect(part.ty.type_argument())?);
        Ok(vec![Step::Once { at: state.at, value_at, ty: self.number(ty)? }])
    }

    fn atomic(&mut self, part @ Part { at, ty }: Part) -> Steps {
        let is_number = part.pointer().is_none() && !ty.name().contains(['*', '&']);
        expect((is_number && matches!(ty.size(), 1 | 2 | 4 | 8)).then_some(()))?;
        self.plan.has_atomics = true;
        Ok(vec![Step::Atomic { at, size: ty.size() }])
    }

    /// An `ndarray` array has what holds its elements, a pointer to the first, and its shape.
    fn array(&mut self, part: Part) -> Steps {
        let (owner, mut steps) = (expect(part.field("data"))?, Vec::new());
        let [lengths, strides] = ["parts.dim", "parts.strides"].map(|it| expect(part.field(it)));
        let (lengths, strides) = (lengths?, strides?);
        [owner, lengths, strides]
            .into_iter()
            .try_for_each(|field| self.steps(field, &mut steps))?;
        let pointer = expect(part.field("parts.ptr").and_then(Part::pointer))?;
        let ty = self.element(expect(pointer.ty.inner())?)?;
        let holding = match owner.ty.path().as_str() {
            "ndarray::data_repr::OwnedRepr" | "ndarray::OwnedArcRepr" => Holding::Interior,
            "ndarray::ViewRepr" if owner.ty.name().contains("<&mut ") => Holding::Exclusive,
            "ndarray::ViewRepr" | "ndarray::CowRepr" => Holding::Shared,
            _ => return Err(Failure::Unexpected),
        };
        self.plan.borrows_flat = true;
        let mut target = Target::One { ty };
        if holding != Holding::Interior {
            let axes = expect(lengths.field("index").filter(|it| it.ty.kind() == Kind::Array))?;
            let (lengths_at, strides_at) = (lengths.at, strides.at);
            target = Target::Strided { ty, axes: axes.ty.size() / 8, lengths_at, strides_at };
        }
        steps.push(Step::Pointer { at: pointer.at, holding, target });
        Ok(steps)
    }

    /// The same as [`Self::elements_of`], where they must be plain bytes.
    fn flat_elements_of(&mut self, part: Part) -> Result<usize, Failure> {
        let ty = self.elements_of(part)?;
        if self.is_flat(ty) { Ok(ty) } else { Err(Refusal::of(part.ty, Reason::NotFlat).into()) }
    }

    fn buffer(&mut self, part: Part) -> Steps {
        let (ty, len_at) = (self.flat_elements_of(part)?, expect(part.word("len"))?);
        Ok(vec![Step::Handle {
            at: address(part, "storage")?,
            handle: Handle::Buffer { ty, len_at },
        }])
    }

    fn hold(&mut self, part: Part) -> Steps {
        self.flat_elements_of(part)?;
        Ok(vec![Step::Handle { at: expect(part.field("array"))?.at, handle: Handle::Held }])
    }

    fn resident(&mut self, part: Part) -> Steps {
        let value = expect(part.field("value"))?;
        let handle = Handle::Resident { value_at: value.at, ty: self.number(value.ty)? };
        Ok(vec![Step::Handle { at: address(part, "state.residence")?, handle }])
    }
}
