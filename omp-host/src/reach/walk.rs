//! Goes through values by their plans, without recursion, and reports what is more than plain bytes.

use std::alloc::Layout;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Acquire;
use std::sync::{LazyLock, Once};

use omp_device::abi::copy_plan::{CopyPlan, Handle, Holding, Step, Target, TraitPlan, TypeNumber};

use crate::base::error::{Error, ErrorKind, Result};

/// The strong and the weak count, which start the memory of an `Arc`.
pub(super) const COUNTS_BYTES: usize = 16;

/// A hash table has so many more control bytes than buckets.
const GROUP_BYTES: usize = if cfg!(target_arch = "x86_64") { 16 } else { 8 };

/// What a pointer leads to. Addresses are those that the walked values hold.
pub(super) struct Pointee {
    /// Where the pointer is.
    pub site: usize,
    /// Its value.
    pub address: usize,
    pub holding: Holding,
    /// The memory that it needs, which may begin before the address.
    pub start: usize,
    pub bytes: usize,
    /// The same, with the room that its owner has for more.
    pub capacity: usize,
    pub align: usize,
    /// Whether some of those bytes are another's.
    pub has_gaps: bool,
    /// Whether they are the group that all empty hash tables share.
    pub is_static: bool,
    /// The type of the values there.
    pub ty: TypeNumber,
}

impl Pointee {
    /// The layout with which an owner has allocated it.
    pub fn allocation(&self) -> Layout {
        let layout = Layout::from_size_align(self.capacity, self.align).expect("it is in memory");
        if matches!(self.holding, Holding::Counted | Holding::Weak) {
            layout.pad_to_align()
        } else {
            layout
        }
    }
}

/// What a walk reports to.
pub(super) trait Visitor {
    /// What it knows of the memory that a value is in.
    type Place: Copy;

    /// Sees a pointer in `from`. If the walk is to go on, it gives the target's place, and what to add
    /// to an address in order to read there.
    fn pointer(&mut self, from: Self::Place, to: &Pointee) -> Result<Option<(Self::Place, usize)>>;

    /// The type of the object at `data`, whose table of methods is named at `site`.
    fn object(
        &mut self,
        from: Self::Place,
        site: usize,
        data: usize,
        of: &TraitPlan,
    ) -> Result<TypeNumber>;

    fn atomic(&mut self, _from: Self::Place, _address: usize, _size: usize) {}

    /// Sees the `state` of a `OnceLock` that has no value.
    fn empty_once(&mut self, _from: Self::Place, _site: usize, _state: u32) {}

    /// Sees a handle at `at` in the value at `base`, and says whether the walk goes on into a `Resident`.
    fn handle(&mut self, from: Self::Place, base: usize, at: usize, handle: Handle)
    -> Result<bool>;
}

/// The error for data that cannot be copied, for a reason that only its value shows.
pub(super) fn refusal(problem: &str) -> Error {
    Error::new(ErrorKind::Limit, problem)
}

/// The word at `address`, which may be in a packed struct.
///
/// # Safety
/// It can be read.
pub(super) unsafe fn word(address: usize) -> usize {
    // SAFETY: it can be read.
    unsafe { (address as *const usize).read_unaligned() }
}

/// The number of `size` bytes at `address`.
///
/// # Safety
/// It can be read, and has at most eight bytes.
pub(super) unsafe fn number(address: usize, size: usize) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: both have that many bytes.
    unsafe { bytes.as_mut_ptr().copy_from_nonoverlapping(address as *const u8, size) };
    u64::from_le_bytes(bytes)
}

/// The state of a `OnceLock` that has its value.
static COMPLETE: LazyLock<u32> = LazyLock::new(|| {
    let once = Once::new();
    once.call_once(|| ());
    // SAFETY: a plan has a `OnceLock` only if its state is one such word.
    unsafe { std::mem::transmute_copy(&once) }
});

/// Values of one type in a row.
struct Run<P> {
    place: P,
    start: usize,
    ty: TypeNumber,
    count: usize,
}

pub(super) struct Walk<'a, V: Visitor> {
    plan: &'a CopyPlan,
    pub visitor: V,
    pending: Vec<Run<V::Place>>,
}

impl<'a, V: Visitor> Walk<'a, V> {
    pub fn new(plan: &'a CopyPlan, visitor: V) -> Self {
        Self { plan, visitor, pending: Vec::new() }
    }

    /// Goes through `count` values from `start`, and all that the visitor follows from them.
    ///
    /// # Safety
    /// They are of this type, and nothing but their atomics changes meanwhile.
    pub unsafe fn values(
        &mut self,
        place: V::Place,
        start: usize,
        ty: TypeNumber,
        count: usize,
    ) -> Result {
        self.add(place, start, ty, count);
        while let Some(Run { place, start, ty, count }) = self.pending.pop() {
            let ty = &self.plan.types[ty];
            for index in 0..count {
                // SAFETY: each run is of values that those reach.
                unsafe { self.steps(place, start + index * ty.size, &ty.steps)? };
            }
        }
        Ok(())
    }

    fn add(&mut self, place: V::Place, start: usize, ty: TypeNumber, count: usize) {
        if count > 0 && !self.plan.types[ty].steps.is_empty() {
            self.pending.push(Run { place, start, ty, count });
        }
    }

    /// # Safety
    /// The `steps` are those of the value at `base`.
    unsafe fn steps(&mut self, place: V::Place, base: usize, steps: &[Step]) -> Result {
        for step in steps {
            // SAFETY: the value has each field that its steps name.
            unsafe {
                match *step {
                    Step::Array { at, count, ty } => self.add(place, base + at, ty, count),
                    Step::Enum { at, size, ref cases } => {
                        let with = |tag| cases.iter().find(|case| case.tag == tag);
                        let case = with(Some(number(base + at, size))).or_else(|| with(None));
                        self.steps(place, base, &case.ok_or_else(misread)?.steps)?;
                    }
                    Step::Pointer { at, holding, target } => {
                        self.pointer(place, base, base + at, holding, target)?;
                    }
                    Step::Atomic { at, size } => self.visitor.atomic(place, base + at, size),
                    Step::Once { at, value_at, ty } => {
                        match AtomicU32::from_ptr((base + at) as *mut u32).load(Acquire) {
                            state if state == *COMPLETE => self.add(place, base + value_at, ty, 1),
                            state => self.visitor.empty_once(place, base + at, state),
                        }
                    }
                    Step::Handle { at, handle } => {
                        if self.visitor.handle(place, base, at, handle)?
                            && let Handle::Resident { value_at, ty } = handle
                        {
                            self.add(place, base + value_at, ty, 1);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// The value at `base` has such a pointer at `site`.
    unsafe fn pointer(
        &mut self,
        from: V::Place,
        base: usize,
        site: usize,
        holding: Holding,
        target: Target,
    ) -> Result {
        // SAFETY: the value has each field that the target names.
        let field = |at: usize| unsafe { word(base + at) };
        let address = field(site - base);
        let ty = match target {
            Target::Object { of, table_at } => {
                self.visitor.object(from, base + table_at, address, &self.plan.traits[of])?
            }
            Target::One { ty }
            | Target::Vector { ty, .. }
            | Target::Ring { ty, .. }
            | Target::Table { ty, .. }
            | Target::Strided { ty, .. } => ty,
        };
        let (size, align) = (self.plan.types[ty].size, self.plan.types[ty].align);
        let header = match holding {
            // A `Weak::new()` has no memory.
            Holding::Weak if address == usize::MAX => return Ok(()),
            Holding::Counted | Holding::Weak => COUNTS_BYTES.next_multiple_of(align),
            _ => 0,
        };
        let (start, bytes) =
            (address, if holding == Holding::Interior { 0 } else { header + size });
        let (capacity, has_gaps, is_static) = (bytes, false, false);
        let align = if header > 0 { align.max(align_of::<usize>()) } else { align };
        let mut to = Pointee {
            site,
            address,
            holding,
            start,
            bytes,
            capacity,
            align,
            has_gaps,
            is_static,
            ty,
        };
        let within = |len: usize, capacity: usize| match len <= capacity || size == 0 {
            true => Ok([len * size, capacity * size]),
            false => Err(misread()),
        };
        match target {
            Target::One { .. } | Target::Object { .. } => self.follow(from, &to, [(header, 1)]),
            Target::Vector { len_at, capacity_at, .. } => {
                let len = field(len_at);
                [to.bytes, to.capacity] = within(len, field(capacity_at))?.map(|it| header + it);
                self.follow(from, &to, [(header, len)])
            }
            Target::Ring { len_at, capacity_at, head_at, .. } => {
                let [len, capacity, head] = [len_at, capacity_at, head_at].map(field);
                [to.bytes, to.capacity] = [within(len, capacity)?[1]; 2];
                let first = len.min(capacity.saturating_sub(head));
                self.follow(from, &to, [(head * size, first), (0, len - first)])
            }
            // SAFETY: the pointer is a table's, which has these fields.
            Target::Table { len_at, mask_at, .. } => unsafe {
                self.table(from, to, field(len_at), field(mask_at))
            },
            Target::Strided { axes, lengths_at, strides_at, .. } => {
                let axis = |axis| (field(lengths_at + 8 * axis), field(strides_at + 8 * axis));
                self.strided(from, to, &Vec::from_iter((0..axes).map(axis)))
            }
        }
    }

    /// Reports `to`, which has `runs` of values, each at an offset from its address.
    fn follow(
        &mut self,
        from: V::Place,
        to: &Pointee,
        runs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result {
        let followed = self.visitor.pointer(from, to)?;
        if let Some((place, shift)) = followed.filter(|_| !self.plan.types[to.ty].steps.is_empty())
        {
            let start = to.address.wrapping_add(shift);
            runs.into_iter()
                .for_each(|(at, count)| self.add(place, start.wrapping_add(at), to.ty, count));
        }
        Ok(())
    }

    /// # Safety
    /// `to` is the pointer of a hash table with `len` entries and this `mask`.
    unsafe fn table(&mut self, from: V::Place, mut to: Pointee, len: usize, mask: usize) -> Result {
        let buckets = if mask == 0 { 0 } else { mask + 1 };
        if buckets == 0 {
            (to.holding, to.is_static) = (Holding::Shared, true);
        }
        let size = self.plan.types[to.ty].size;
        to.align = to.align.max(GROUP_BYTES);
        let before = (buckets * size).next_multiple_of(to.align);
        to.start = to.address.wrapping_sub(before);
        [to.bytes, to.capacity] = [before + buckets + GROUP_BYTES; 2];
        let Some((place, shift)) = self.visitor.pointer(from, &to)? else { return Ok(()) };
        let (control, mut found) = (to.address.wrapping_add(shift), 0);
        // SAFETY: each bucket has a control byte, whose top bit says that it is free.
        for bucket in (0..buckets).filter(|at| unsafe { number(control + at, 1) } < 0x80) {
            self.add(place, control - (bucket + 1) * size, to.ty, 1);
            found += 1;
        }
        if found == len { Ok(()) } else { Err(misread()) }
    }

    /// `axes` have a length, and a stride that may be negative.
    fn strided(&mut self, from: V::Place, mut to: Pointee, axes: &[(usize, usize)]) -> Result {
        let (size, count) = (self.plan.types[to.ty].size, axes.iter().map(|it| it.0).product());
        if count == 0 {
            return Ok(());
        }
        let ends = axes.iter().map(|&(len, stride)| (len - 1) as isize * stride as isize);
        let before = ends.clone().map(|end| end.min(0)).sum::<isize>().unsigned_abs();
        to.start = to.address.wrapping_sub(before * size);
        [to.bytes, to.capacity] = [(ends.map(isize::unsigned_abs).sum::<usize>() + 1) * size; 2];
        to.has_gaps = to.bytes != count * size;
        let element = |mut number: usize| {
            let offset = axes.iter().fold(0usize, |offset, &(len, stride)| {
                let at = number % len;
                number /= len;
                offset.wrapping_add(at.wrapping_mul(stride))
            });
            (offset.wrapping_mul(size), 1)
        };
        self.follow(from, &to, (0..count).map(element))
    }
}

fn misread() -> Error {
    refusal("has data that does not match its type's description; report this to omp-offload")
}
