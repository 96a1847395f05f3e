//! The frames of one world's interpreted calls.
//!
//! A frame is a [`Link`] to its caller, then slots. It starts where its caller put the arguments, so a call copies
//! nothing. An *activation* is the frames of one call from outside: a base frame that receives the results, and all
//! above it. The base links to the frame that called a primitive, if one did, so a single chain leads through them all.
//!
//! An activation that outgrows its segment moves, whole, to a larger one. That is safe because only the innermost one
//! ever grows, while the primitives that hold pointers into the stack were called from those further out.

use gambol_bytecode::{Id, SiteId};

use super::instructions::Halt;
use super::routine::{Code, Routine};
use crate::heap::Ref;

/// The words of the first segment, which is all that most worlds ever have.
const LEAST_WORDS: usize = 512;
/// The largest segment that a world keeps while no script runs.
const IDLE_WORDS: usize = 32 << 10;
/// The largest segment for more than [`PROMISED_DEPTH`] calls, which is where runaway recursion ends.
const USUAL_WORDS: usize = 4 << 20;
/// The largest segment of all, which gives the promised depth to frames of 100 KiB.
const MOST_WORDS: usize = 128 << 20;
/// A little more than the language promises, for the frames that scripts do not see.
const PROMISED_DEPTH: usize = 25_000;

/// An optional site, as one word of code.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Site(pub u32);

impl Site {
    pub fn new(site: Option<SiteId>) -> Self {
        Self(site.map_or(u32::MAX, |site| site.0))
    }

    pub fn get(self) -> Option<SiteId> {
        (self.0 != u32::MAX).then(|| SiteId::from_index(self.0 as usize))
    }
}

/// The operand of an instruction at which its frame may be left waiting.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Safepoint {
    /// The address of the routine in whose code this stands.
    pub routine: u64,
    /// Its number in that code's stack maps, or [`Self::WAY_OUT`].
    pub number: u32,
    pub site: Site,
}

impl Safepoint {
    /// The number of the safepoint at which a base frame waits.
    pub const WAY_OUT: u32 = u32::MAX;

    /// The safepoint as words of code.
    pub fn to_words(self) -> [u32; 4] {
        [self.routine as u32, (self.routine >> 32) as u32, self.number, self.site.0]
    }
}

/// The address of the first slot of a frame that is on the stack.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Frame(*mut u64);

impl Frame {
    #[inline(always)]
    pub fn slots(self) -> *mut u64 {
        self.0
    }

    /// The frame of a callee, which starts `bytes` into this one.
    #[inline(always)]
    pub fn callee(self, bytes: u32) -> Self {
        Self(self.0.wrapping_byte_add(bytes as usize))
    }

    #[inline(always)]
    pub fn caller(self) -> Link {
        // SAFETY: a link is written in front of each frame before the frame is used.
        unsafe { self.0.sub(Link::WORDS).cast::<Link>().read() }
    }

    #[inline(always)]
    pub fn set_caller(self, link: Link) {
        // SAFETY: whoever places a frame leaves room for a link in front of it.
        unsafe { self.0.sub(Link::WORDS).cast::<Link>().write(link) }
    }
}

/// A frame that is waiting, and where in its code.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Link {
    /// Null if there is no such frame.
    pub at: *const Safepoint,
    pub frame: Frame,
}

impl Link {
    pub const WORDS: usize = size_of::<Self>() / size_of::<u64>();
    const NONE: Self = Self { at: std::ptr::null(), frame: Frame(std::ptr::null_mut()) };

    pub fn safepoint(self) -> Safepoint {
        // SAFETY: links that are not null lead into code, which lives as long as the machine's back end.
        unsafe { self.at.read() }
    }

    fn is_base(self) -> bool {
        self.safepoint().number == Safepoint::WAY_OUT
    }

    /// The code that the frame runs.
    #[inline]
    fn code<'a>(self) -> &'a Code {
        let routine = std::ptr::with_exposed_provenance::<Routine>(self.safepoint().routine as usize);
        // SAFETY: a safepoint names its own routine, whose code was published before any of it ran.
        unsafe { (*routine).code().unwrap_unchecked() }
    }

    /// This link and all further out.
    fn chain(self) -> impl Iterator<Item = Self> {
        let present = |link: Self| (!link.at.is_null()).then_some(link);
        std::iter::successors(present(self), move |link| present(link.frame.caller()))
    }

    /// This link and those further out in its activation, without that of the base frame.
    pub fn calls(self) -> impl Iterator<Item = Self> {
        self.chain().take_while(|link| !link.is_base())
    }
}

/// What an activation must put back when it ends.
pub(super) struct Outer {
    paused: Link,
    limit: *mut u64,
}

/// The frames of one world's interpreted calls.
pub(crate) struct Stack {
    /// The end of the segment that holds the innermost activation.
    limit: *mut u64,
    /// The innermost frame, for as long as it waits for the heap or a primitive.
    pub(super) paused: Link,
    /// Why the handlers last returned, and in which frame. As their result, it could keep their calls from being jumps.
    pub(super) halt: (Halt, Frame),
    /// Used only for their capacity. Each is at least twice as large as the one before.
    segments: Vec<Vec<u64>>,
    /// The start of the first segment.
    bottom: *mut u64,
}

impl Default for Stack {
    fn default() -> Self {
        let (nowhere, halt) = (std::ptr::null_mut(), (Halt::Finished, Link::NONE.frame));
        Self { limit: nowhere, paused: Link::NONE, halt, segments: Vec::new(), bottom: nowhere }
    }
}

impl Stack {
    /// Visits every live reference in those frames.
    pub fn for_each_root(&self, mut visit: impl FnMut(Ref)) {
        for link in self.paused.chain().filter(|link| !link.is_base()) {
            for slot in link.code().roots.slots_at(link.safepoint().number) {
                // SAFETY: the map lists the slots that hold a live reference, or zero, while the frame waits here.
                unsafe { Ref::from_word(link.frame.0.add(slot as usize).read()) }.into_iter().for_each(&mut visit);
            }
        }
    }

    /// The bytes from the start of `frame`, which is in the innermost activation, to the end of its segment.
    #[inline(always)]
    pub(super) fn room_at(&self, frame: Frame) -> usize {
        self.limit.addr().wrapping_sub(frame.0.addr())
    }

    /// Starts an activation, and gives the frame in which `code` is to run. `None` means that calls are too deep.
    #[inline]
    pub(super) fn enter(&mut self, code: &Code) -> Option<(Frame, Outer)> {
        let outer = Outer { paused: self.paused, limit: self.limit };
        let mut free = match outer.paused {
            paused if paused.at.is_null() => self.bottom,
            paused => paused.frame.0.wrapping_add(paused.code().frame_words),
        };
        let base_words = Link::WORDS + code.result_words;
        let words = base_words + Link::WORDS + code.frame_words;
        if words * size_of::<u64>() > self.room_at(Frame(free)) {
            free = self.next_segment(words, outer.paused)?;
        }
        let base = Frame(free.wrapping_add(Link::WORDS));
        let frame = Frame(base.0.wrapping_add(base_words));
        base.set_caller(outer.paused);
        frame.set_caller(Link { at: code.entry().wrapping_add(code.way_out).cast(), frame: base });
        Some((frame, outer))
    }

    /// Ends the innermost activation.
    #[inline]
    pub(super) fn leave(&mut self, outer: Outer) {
        self.paused = outer.paused;
        if self.segments.len() > 1 || self.limit != outer.limit {
            self.return_to_segment(outer);
        }
    }

    fn return_to_segment(&mut self, outer: Outer) {
        self.limit = outer.limit;
        if outer.paused.at.is_null() {
            let kept = self.segments.drain(..).rfind(|segment| segment.capacity() <= IDLE_WORDS);
            self.segments.extend(kept);
            (self.bottom, self.limit) = self.segments.first_mut().map(bounds).unwrap_or_default();
        }
    }

    /// Makes room for `code` to run in `callee`, whose arguments and link are in place, and gives where that frame is
    /// afterwards. `None` means that calls are too deep.
    pub(super) fn make_room(&mut self, callee: Frame, code: &Code) -> Option<Frame> {
        if code.frame_words * size_of::<u64>() <= self.room_at(callee) {
            return Some(callee);
        }
        let base = callee.caller().chain().find(|link| link.is_base())?.frame;
        let from = base.0.wrapping_sub(Link::WORDS);
        let position = |frame: Frame| (frame.0.addr() - from.addr()) / size_of::<u64>();
        let to = self.next_segment(position(callee) + code.frame_words, callee.caller())?;
        // SAFETY: the activation lies in one segment, and the other has just been found to have room for it.
        unsafe { to.copy_from_nonoverlapping(from, position(callee) + code.parameter_words) };

        let moved = |frame| Frame(to.wrapping_add(position(frame)));
        let mut frame = callee;
        while frame.0 != base.0 {
            let caller = frame.caller();
            moved(frame).set_caller(Link { frame: moved(caller.frame), ..caller });
            frame = caller.frame;
        }
        Some(moved(callee))
    }

    /// Goes on to a segment of at least `words`, and gives its start.
    #[cold]
    fn next_segment(&mut self, words: usize, innermost: Link) -> Option<*mut u64> {
        let limit = self.limit;
        let current = self.segments.iter_mut().position(|segment| bounds(segment).1 == limit);
        let doubled = current.map_or(LEAST_WORDS, |current| 2 * self.segments[current].capacity());
        let words = words.next_power_of_two().max(doubled);
        if words > MOST_WORDS || words > USUAL_WORDS && innermost.chain().nth(PROMISED_DEPTH).is_some() {
            return None;
        }
        let next = current.map_or(0, |current| current + 1);
        if self.segments.get(next).is_none_or(|spare| spare.capacity() < words) {
            let mut segment = Vec::new();
            segment.try_reserve_exact(words).ok()?;
            self.segments.truncate(next);
            self.segments.push(segment);
        }
        let (start, end) = bounds(&mut self.segments[next]);
        self.limit = end;
        Some(start)
    }
}

fn bounds(segment: &mut Vec<u64>) -> (*mut u64, *mut u64) {
    let start = segment.as_mut_ptr();
    (start, start.wrapping_add(segment.capacity()))
}
