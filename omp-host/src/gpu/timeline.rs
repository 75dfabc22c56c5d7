//! The timeline that OMP_TRACE records.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use miniserde::json;
use omp_device::abi::Site;
use parking_lot::Mutex;

use super::context::Context;
use super::streams::{PooledEvent, StreamPool};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fork::Origin;
use crate::base::log::{Label, info};
use crate::base::settings::Settings;
use crate::driver::interface::{EventKind, Stream};

/// So many spans are kept before their timestamps are read.
const BACKLOG: usize = 1024;

/// A row of the timeline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Track {
    Stream(usize),
    Copies(usize),
    Thread(usize),
}

/// What a span is.
#[derive(Clone, Copy)]
struct Subject {
    track: Track,
    category: &'static str,
    label: Label,
}

struct Trace {
    file: BufWriter<File>,
    began: Instant,
    named: Vec<(usize, Track)>,
    backlog: Vec<(&'static StreamPool, Subject, PooledEvent, PooledEvent)>,
}

static TRACE: OnceLock<Result<(Origin, Mutex<Trace>)>> = OnceLock::new();

/// The trace, unless there is none or it is a parent's.
fn trace() -> Option<&'static Mutex<Trace>> {
    let (origin, trace) = TRACE.get()?.as_ref().ok()?;
    (!origin.is_inherited()).then_some(trace)
}

/// The event that names a process or a thread of the trace.
fn naming(what: &str, pid: usize, tid: usize, name: &str) -> String {
    let name = json::to_string(name);
    format!(r#"{{"ph":"M","name":"{what}_name","pid":{pid},"tid":{tid},"args":{{"name":{name}}}}}"#)
}

/// Opens the file of OMP_TRACE, the first time.
#[inline]
pub(crate) fn start(settings: &Settings) -> Result {
    let Some(path) = &settings.trace else { return Ok(()) };
    let open = || {
        let mut file = BufWriter::new(File::create(path)?);
        write!(file, "[{}", naming("process", 0, 0, "host"))?;
        close_at_exit();
        let trace = Trace { file, began: Instant::now(), named: Vec::new(), backlog: Vec::new() };
        Ok((Origin::here(), Mutex::new(trace)))
    };
    let explain = |error: std::io::Error| {
        Error::new(
            ErrorKind::Setting,
            format!("OMP_TRACE is {path:?}, which cannot be written: {error}"),
        )
    };
    TRACE.get_or_init(|| open().map_err(explain)).as_ref().map(drop).map_err(Error::clone)
}

/// Handlers run in reverse, and this one must precede the driver's. So it is added again once a
/// GPU is in use; only its first run does anything.
fn close_at_exit() {
    extern "C" fn close() {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            let Some(mut trace) = trace().map(Mutex::lock) else { return };
            trace.read_backlog();
            if let Err(error) = trace.file.write_all(b"]\n").and_then(|()| trace.file.flush()) {
                eprintln!("omp: cannot write the file of OMP_TRACE: {error}");
            }
            // Spans that end later must not follow the bracket.
            trace.file = BufWriter::new(File::create("/dev/null").expect("/dev/null exists"));
        });
    }
    // SAFETY: the handler is a plain function.
    unsafe { libc::atexit(close) };
}

impl Trace {
    /// Writes a span, in microseconds. A failure to write shows when the file is closed.
    fn write(&mut self, gpu: Option<&Context>, subject: Subject, start: f64, duration: f64) {
        let Subject { track, category, label } = subject;
        let pid = gpu.map_or(0, |gpu| gpu.number + 1);
        let (tid, row) = match track {
            Track::Stream(number) => (number, format!("stream {number}")),
            Track::Copies(number) => (100 + number, format!("transfers {number}")),
            Track::Thread(number) => (number, format!("thread {number}")),
        };
        let mut emit = |event| _ = write!(self.file, ",\n{event}");
        if !self.named.contains(&(pid, track)) {
            self.named.push((pid, track));
            emit(naming("thread", pid, tid, &row));
            if let Some(gpu) = gpu {
                emit(naming("process", pid, 0, &format!("GPU {} ({})", gpu.number, gpu.info.name)));
            }
        }
        let name = match (category, label.variable) {
            ("kernel", _) => label.function.into(),
            (_, "") => format!("{category} for {}", label.function),
            (_, variable) => format!("{category} {variable}"),
        };
        let source = format!("{}:{}", label.file, label.line);
        let [name, function, source] = [&name, label.function, &source].map(json::to_string);
        emit(format!(
            r#"{{"ph":"X","name":{name},"cat":"{category}","pid":{pid},"tid":{tid},"ts":{start},"dur":{duration},"args":{{"function":{function},"source":{source}}}}}"#
        ));
    }

    /// Writes the spans that have ended. The driver's times are `f32`s, so they are taken from a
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
                    self.write(Some(gpu), *subject, clock - ago, duration);
                }
            }
        }
    }
}

/// Records the work that is put on a stream until it is dropped.
pub(crate) struct GpuSpan(&'static StreamPool, Stream, Subject, Option<PooledEvent>);

#[inline]
pub(crate) fn on_gpu(
    streams: &'static StreamPool,
    stream: Stream,
    track: Track,
    category: &'static str,
    label: Label,
) -> Option<GpuSpan> {
    static AFTER_DRIVER: std::sync::Once = std::sync::Once::new();
    trace()?;
    AFTER_DRIVER.call_once(close_at_exit);
    Some(GpuSpan(
        streams,
        stream,
        Subject { track, category, label },
        streams.mark(stream, EventKind::Timed).ok(),
    ))
}

impl Drop for GpuSpan {
    fn drop(&mut self) {
        let Self(streams, stream, subject, start) = self;
        if let (Some(start), Ok(end), Some(trace)) =
            (start.take(), streams.mark(*stream, EventKind::Timed), trace())
        {
            let mut trace = trace.lock();
            trace.backlog.push((streams, *subject, start, end));
            if trace.backlog.len() > BACKLOG {
                trace.read_backlog();
            }
        }
    }
}

/// Records a loop on the host's threads until it is dropped.
pub(crate) struct HostSpan(Label, Instant);

#[inline]
pub(crate) fn on_host(site: &Site, trips: u64) -> Option<HostSpan> {
    let label = Label::at_site(site, "");
    info(format_args!("{label}: run {trips} iterations on the host"));
    trace().map(|_| HostSpan(label, Instant::now()))
}

impl Drop for HostSpan {
    fn drop(&mut self) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Relaxed));
        let Some(mut trace) = trace().map(Mutex::lock) else { return };
        let subject = Subject {
            track: Track::Thread(NUMBER.with(|number| *number)),
            category: "kernel",
            label: self.0,
        };
        let start = self.1.duration_since(trace.began).as_secs_f64() * 1e6;
        trace.write(None, subject, start, self.1.elapsed().as_secs_f64() * 1e6);
    }
}
