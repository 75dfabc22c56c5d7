//! The kernels that may still be using an array, and the parts of it that failed ones have poisoned.
//!
//! A kernel may still run when the next access comes. So an array remembers who reads and who writes
//! each part. A read must follow the writers, and a write must follow all of them. A launch on the same
//! GPU makes its stream wait; any other access makes the host wait. If a task or a batch was to write
//! a part and has failed, that part is *poisoned*, and every later access to it gets that error.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::error::{Error, Result};
use crate::gpu::submission::Ticket;

/// With this many users, the next waits for the oldest.
const MOST_USERS: usize = 512;

/// What a kernel does with a part.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Role {
    Reader,
    /// If it fails, its region's caller learns that before it can look.
    Writer,
    /// If it fails, the part is poisoned.
    Producer,
}

struct User {
    ticket: Ticket,
    bytes: Range<usize>,
    role: Role,
}

/// The users of one array, the oldest first.
#[derive(Default)]
pub(super) struct Order {
    users: SmallVec<[User; 2]>,
    poisoned: Vec<(Range<usize>, Error)>,
}

/// An array of no bytes meets itself, so that it can be poisoned too.
fn meet(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end) || a == b
}

fn covers(whole: &Range<usize>, part: &Range<usize>) -> bool {
    whole.start <= part.start && part.end <= whole.end
}

impl Order {
    /// Waits for the kernels that an access to `bytes` must follow, unless `defer` takes them on.
    /// That also learns whether each one writes.
    pub fn admit(
        &mut self,
        bytes: &Range<usize>,
        is_written: bool,
        mut defer: impl FnMut(&Ticket, bool) -> bool,
    ) -> Result {
        self.retire(|User { ticket, bytes: used, role }| {
            let writes = *role != Role::Reader;
            ticket.submission.is_concluded()
                || meet(bytes, used) && (is_written || writes) && !defer(ticket, writes)
        });
        let poison = self.poisoned.iter().find(|(part, _)| meet(part, bytes));
        poison.map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    /// Waits for the users that `is_due` accepts, and forgets them.
    fn retire(&mut self, mut is_due: impl FnMut(&User) -> bool) {
        let mut at = 0;
        while let Some(user) = self.users.get(at) {
            if !is_due(user) {
                at += 1;
                continue;
            }
            let User { ticket, bytes, role } = self.users.remove(at);
            if let (Err(error), Role::Producer) = (ticket.wait(), role) {
                self.poison(bytes, &error);
            }
        }
    }

    /// Notes a kernel that has been admitted to `bytes`.
    pub fn add(&mut self, ticket: &Ticket, bytes: Range<usize>, role: Role) {
        // Whoever waits for the new one waits for these too, and learns of their failure.
        self.users.retain(|old| {
            let queue = old.ticket.submission.queue;
            let follows = role != Role::Reader || queue != 0 && queue == ticket.submission.queue;
            !(follows && role >= old.role && covers(&bytes, &old.bytes))
        });
        let mut excess = (self.users.len() + 1).saturating_sub(MOST_USERS);
        self.retire(|_| std::mem::take(&mut excess) > 0);
        self.users.push(User { ticket: ticket.clone(), bytes, role });
    }

    /// Whether the kernel that `ticket` ends with writes some of `bytes`.
    pub fn is_written_by(&self, ticket: &Ticket, bytes: &Range<usize>) -> bool {
        let mut writers = self.users.iter().filter(|user| user.role != Role::Reader);
        writers.any(|user| user.ticket.ends_with(ticket) && meet(&user.bytes, bytes))
    }

    /// The parts of `bytes` that are not poisoned.
    pub fn sound_parts(&self, bytes: Range<usize>) -> SmallVec<[Range<usize>; 1]> {
        let mut parts = SmallVec::from_buf([bytes]);
        for (Range { start, end }, _) in &self.poisoned {
            let around =
                |it: Range<usize>| [it.start..it.end.min(*start), it.start.max(*end)..it.end];
            parts = parts.into_iter().flat_map(around).filter(|part| !part.is_empty()).collect();
        }
        parts
    }

    /// Notes that what was to write `bytes` has failed.
    pub fn poison(&mut self, bytes: Range<usize>, cause: &Error) {
        if !self.poisoned.iter().any(|(part, _)| covers(part, &bytes)) {
            self.poisoned.push((bytes, cause.as_poison()));
        }
    }
}

/// A submission keeps the array's memory until it has ended, which an open one never does.
impl Drop for Order {
    fn drop(&mut self) {
        self.users.iter().for_each(|user| _ = user.ticket.submission.close());
    }
}
