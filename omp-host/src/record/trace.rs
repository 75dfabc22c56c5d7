//! The file of OMP_TRACE, in Chrome's trace format.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use nanoserde::SerJson;

use crate::base::log::Label;

/// A row of the timeline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Track {
    Stream(usize),
    Copies(usize),
    Thread(usize),
}

/// What a span of time was spent on. A transfer has its number of bytes.
#[derive(Clone, Copy)]
pub(crate) enum Activity {
    Kernel,
    Upload(usize),
    Download(usize),
    Fill,
}

/// What a span is.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub track: Track,
    pub activity: Activity,
    pub label: Label,
}

/// The open file.
pub(crate) struct Trace {
    file: BufWriter<File>,
    named: Vec<(usize, Track)>,
}

/// The event that names a process or a thread of the trace.
fn naming(what: &str, pid: usize, tid: usize, name: &str) -> String {
    let name = name.serialize_json();
    format!(r#"{{"ph":"M","name":"{what}_name","pid":{pid},"tid":{tid},"args":{{"name":{name}}}}}"#)
}

impl Trace {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = BufWriter::new(File::create(path)?);
        write!(file, "[{}", naming("process", 0, 0, "host"))?;
        Ok(Self { file, named: Vec::new() })
    }

    pub fn close(mut self) -> io::Result<()> {
        self.file.write_all(b"]\n").and_then(|()| self.file.flush())
    }

    /// Writes a span, in microseconds, of the `gpu` with this number and name, or of the host. A
    /// failure to write shows when the file is closed.
    pub fn write(
        &mut self,
        gpu: Option<(usize, &str)>,
        subject: Subject,
        start: f64,
        duration: f64,
    ) {
        let Subject { track, activity, label } = subject;
        let pid = gpu.map_or(0, |(number, _)| number + 1);
        let (tid, row) = match track {
            Track::Stream(number) => (number, format!("stream {number}")),
            Track::Copies(number) => (100 + number, format!("transfers {number}")),
            Track::Thread(number) => (number, format!("thread {number}")),
        };
        let mut emit = |event| _ = write!(self.file, ",\n{event}");
        if !self.named.contains(&(pid, track)) {
            self.named.push((pid, track));
            emit(naming("thread", pid, tid, &row));
            if let Some((number, name)) = gpu {
                emit(naming("process", pid, 0, &format!("GPU {number} ({name})")));
            }
        }
        let category = match activity {
            Activity::Kernel => "kernel",
            Activity::Upload(_) => "upload",
            Activity::Download(_) => "download",
            Activity::Fill => "fill",
        };
        let name = match (activity, label.variable) {
            (Activity::Kernel, _) => label.function.into(),
            (_, "") => format!("{category} for {}", label.function),
            (_, variable) => format!("{category} {variable}"),
        };
        let source = format!("{}:{}", label.file, label.line);
        let [name, function, source] = [&name, label.function, &source].map(str::serialize_json);
        emit(format!(
            r#"{{"ph":"X","name":{name},"cat":"{category}","pid":{pid},"tid":{tid},"ts":{start},"dur":{duration},"args":{{"function":{function},"source":{source}}}}}"#
        ));
    }
}
