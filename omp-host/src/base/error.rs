//! What can go wrong.

use std::fmt;
use std::sync::Arc;

use omp_device::abi::Site;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// A kernel's panic or a failure of the runtime, as a `fallible` function returns it.
#[derive(Clone)]
pub struct Error(Arc<(ErrorKind, String)>);

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A kernel panicked. The device is still usable.
    #[non_exhaustive]
    Panic {
        /// The source file.
        file: String,
        /// The line in it.
        line: u32,
        /// The message. From a GPU's kernel that does not allocate, a formatted value appears as `{}`.
        message: String,
    },
    /// The device has too little memory, or a kernel too little heap. The device is still usable.
    #[non_exhaustive]
    OutOfMemory {
        /// The bytes asked for.
        requested: usize,
        /// The bytes that were free.
        free: usize,
        /// The bytes that the device has.
        total: usize,
    },
    /// The data was to be written by a task that failed.
    Poisoned,
    /// The device asked for is missing or unusable.
    NoDevice,
    /// An `OMP_*` variable has a value that makes no sense.
    Setting,
    /// The region needs more than the device can give, or its data has an unsupported layout.
    Limit,
    /// A call to the driver failed.
    #[non_exhaustive]
    Driver {
        /// The driver's `CUresult`.
        code: u32,
    },
    /// The GPU failed in a way that ends this process's use of it.
    #[non_exhaustive]
    DeviceLost {
        /// The driver's `CUresult`.
        code: u32,
    },
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new((kind, message.into())))
    }

    pub(crate) fn panic(site: &Site, (file, line, column): (&str, u32, u32), text: &str) -> Self {
        let message =
            format!("a kernel of `{}` panicked at {file}:{line}:{column}: {text}", site.function);
        Self::new(ErrorKind::Panic { file: file.into(), line, message: text.into() }, message)
    }

    pub(crate) fn limit(site: &Site, problem: fmt::Arguments<'_>) -> Self {
        let Site { function, file, line, .. } = site;
        Self::new(ErrorKind::Limit, format!("the loop of `{function}` at {file}:{line} {problem}"))
    }

    /// The error for whoever uses what a task that failed with `self` should have written.
    pub(crate) fn as_poison(&self) -> Self {
        match self.kind() {
            ErrorKind::Poisoned | ErrorKind::DeviceLost { .. } => self.clone(),
            _ => Self::new(
                ErrorKind::Poisoned,
                format!("the data is poisoned, because the task that wrote it failed: {self}"),
            ),
        }
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
