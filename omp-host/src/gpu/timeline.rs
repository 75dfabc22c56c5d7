//! Times kernels and transfers, for OMP_TRACE and OMP_PROFILE.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use omp_device::abi::Site;
use parking_lot::Mutex;

use super::context::Context;
use super::streams::{PooledEvent, StreamPool};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fork::Origin;
use crate::base::log::{Label, info};
use crate::base::settings::Settings;
use crate::driver::interface::{EventKind, Stream};
use crate::record::profile;
use crate::record::trace::{Activity, Subject, Trace, Track};

/// So many spans are kept before their timestamps are read.
const BACKLOG: usize = 1024;

struct Timeline {
    trace: Option<Trace>,
    began: Instant,
    backlog: Vec<(&'static StreamPool, Subject, PooledEvent, PooledEvent)>,
}

static TIMELINE: OnceLock<Result<(Origin, Mutex<Timeline>)>> = OnceLock::new();

/// The timeline, unless there is none or it is a parent's.
#[inline]
fn timeline() -> Option<&'static Mutex<Timeline>> {
    let (origin, timeline) = TIMELINE.get()?.as_ref().ok()?;
    (!origin.is_inherited()).then_some(timeline)
}

/// Whether launches are timed.
#[inline]
pub(crate) fn is_on() -> bool {
    timeline().is_some()
}

/// Begins the timeline, the first time, if the `settings` ask for one.
#[inline]
pub(crate) fn start(settings: &Settings) -> Result {
    if settings.trace.is_none() && !settings.profile {
        return Ok(());
    }
    let begin = || {
        let trace = settings.trace.as_ref().map(|path| {
            Trace::create(path).map_err(|error| {
                let message = format!("OMP_TRACE is {path:?}, which cannot be written: {error}");
                Error::new(ErrorKind::Setting, message)
            })
        });
        let (trace, began) = (trace.transpose()?, Instant::now());
        report_at_exit();
        Ok((Origin::here(), Mutex::new(Timeline { trace, began, backlog: Vec::new() })))
    };
    TIMELINE.get_or_init(begin).as_ref().map(drop).map_err(Error::clone)
}

/// Handlers run in reverse, and this one must precede the driver's. So it is added again once a
/// GPU is in use; only its first run does anything.
fn report_at_exit() {
    extern "C" fn report() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let Some(mut timeline) = timeline().map(Mutex::lock) else { return };
            timeline.read_backlog();
            if let Some(Err(error)) = timeline.trace.take().map(Trace::close) {
                eprintln!("omp: cannot write the file of OMP_TRACE: {error}");
            }
            profile::print();
        });
    }
    // SAFETY: the handler is a plain function.
    unsafe { libc::atexit(report) };
}

impl Timeline {
    /// Notes a span, in microseconds.
    fn note(&mut self, gpu: Option<&Context>, subject: Subject, start: f64, duration: f64) {
        profile::spent(subject, Duration::from_secs_f64(duration.max(0.0) / 1e6));
        if let Some(trace) = &mut self.trace {
            trace.write(gpu.map(|gpu| (gpu.number, &*gpu.info.name)), subject, start, duration);
        }
    }

    /// Notes the spans that have ended. The driver's times are `f32`s, so they are taken from a
    /// fresh mark whose time on the host is known.
    fn read_backlog(&mut self) {
        let ended = self.backlog.extract_if(.., |(.., end)| end.has_happened().unwrap_or(true));
        let mut ended = Vec::from_iter(ended);
        ended.sort_by_key(|(streams, ..)| streams.context.number);
        for spans in ended.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let (streams, gpu) = (spans[0].0, spans[0].0.context);
            let Ok(now) = streams.mark_now() else { continue };
            let clock = self.began.elapsed().as_secs_f64() * 1e6;
            let micros = |from: &PooledEvent, to: &PooledEvent| {
                gpu.driver.milliseconds(from.event, to.event).map(|ms| f64::from(ms) * 1e3)
            };
            for (_, subject, start, end) in spans {
                if let (Ok(ago), Ok(duration)) = (micros(start, &now), micros(start, end)) {
                    self.note(Some(gpu), *subject, clock - ago, duration);
                }
            }
        }
    }
}

/// Times the work that is put on a stream until it is dropped.
pub(crate) struct GpuSpan(&'static StreamPool, Stream, Subject, Option<PooledEvent>);

#[inline]
pub(crate) fn on_gpu(
    streams: &'static StreamPool,
    stream: Stream,
    subject: Subject,
) -> Option<GpuSpan> {
    static AFTER_DRIVER: Once = Once::new();
    timeline()?;
    AFTER_DRIVER.call_once(report_at_exit);
    Some(GpuSpan(streams, stream, subject, streams.mark(stream, EventKind::Timed).ok()))
}

impl Drop for GpuSpan {
    fn drop(&mut self) {
        let Self(streams, stream, subject, start) = self;
        if let (Some(start), Ok(end), Some(timeline)) =
            (start.take(), streams.mark(*stream, EventKind::Timed), timeline())
        {
            let mut timeline = timeline.lock();
            timeline.backlog.push((streams, *subject, start, end));
            if timeline.backlog.len() > BACKLOG {
                timeline.read_backlog();
            }
        }
    }
}

/// Times a loop on the host's threads until it is dropped.
pub(crate) struct HostSpan(Label, Instant);

#[inline]
pub(crate) fn on_host(site: &Site, trips: u64) -> Option<HostSpan> {
    let label = Label::at_site(site, "");
    info(format_args!("{label}: run {trips} iterations on the host"));
    timeline()?;
    profile::ran_on_host(site);
    Some(HostSpan(label, Instant::now()))
}

impl Drop for HostSpan {
    fn drop(&mut self) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Relaxed));
        let Some(mut timeline) = timeline().map(Mutex::lock) else { return };
        let track = Track::Thread(NUMBER.with(|number| *number));
        let subject = Subject { track, activity: Activity::Kernel, label: self.0 };
        let start = self.1.duration_since(timeline.began).as_secs_f64() * 1e6;
        timeline.note(None, subject, start, self.1.elapsed().as_secs_f64() * 1e6);
    }
}
