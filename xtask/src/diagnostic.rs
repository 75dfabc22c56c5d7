//! Errors in the style of rustc's, as text or as the JSON that cargo asks for.

use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// The file, relative to the folder that rustc runs in if it is inside it.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// Whether a [`Diagnostic`] stops the build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Level {
    /// It does.
    #[default]
    Error,
    /// It does not.
    Warning,
}

impl Level {
    fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// One error or warning.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Which of the two.
    pub level: Level,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub location: Option<Location>,
    /// How it came about.
    pub notes: Vec<String>,
    /// What to do.
    pub help: Option<String>,
}

impl From<anyhow::Error> for Diagnostic {
    fn from(error: anyhow::Error) -> Self {
        let notes = error.chain().skip(1).map(ToString::to_string).collect();
        Self { message: error.to_string(), notes, ..Self::default() }
    }
}

impl Diagnostic {
    /// A warning that has no place in the source.
    pub fn warning(message: String) -> Self {
        Self { level: Level::Warning, message, ..Self::default() }
    }

    /// Writes it to stderr.
    pub fn emit(&self, as_json: bool) {
        if as_json { eprintln!("{}", self.json()) } else { eprint!("{self}") }
    }

    fn children(&self) -> impl Iterator<Item = (&str, &String)> {
        let notes = self.notes.iter().map(|note| ("note", note));
        notes.chain(self.help.iter().map(|help| ("help", help)))
    }

    /// The text of the error's line, and the offset in its file where that starts.
    fn source_line(&self) -> Option<(String, usize)> {
        let location = self.location.as_ref()?;
        let source = std::fs::read_to_string(&location.file).ok()?;
        let mut lines = source.split_inclusive('\n');
        let offset =
            lines.by_ref().take(location.line.checked_sub(1)? as usize).map(str::len).sum();
        Some((lines.next()?.trim_end().to_owned(), offset))
    }

    fn json(&self) -> serde_json::Value {
        let span = |Location { file, line, column }: &Location| {
            let (text, offset) = self.source_line().unwrap_or_default();
            let before = text.chars().take(column.saturating_sub(1) as usize);
            let start = offset + before.map(char::len_utf8).sum::<usize>();
            json!({
                "file_name": file.to_string_lossy(), "is_primary": true,
                "byte_start": start, "byte_end": start + 1,
                "line_start": line, "line_end": line,
                "column_start": column, "column_end": column + 1,
                "text": [{"text": text, "highlight_start": column, "highlight_end": column + 1}],
            })
        };
        let child =
            |(level, text)| json!({"level": level, "message": text, "spans": [], "children": []});
        json!({
            "$message_type": "diagnostic", "level": self.level.name(), "code": null,
            "message": self.message,
            "spans": self.location.iter().map(span).collect::<Vec<_>>(),
            "children": self.children().map(child).collect::<Vec<_>>(),
            "rendered": self.to_string(),
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: {}", self.level.name(), self.message)?;
        let margin = " ".repeat(self.location.as_ref().map_or(1, |at| at.line.to_string().len()));
        if let Some(location) = &self.location {
            writeln!(out, "{margin}--> {location}\n{margin} |")?;
            if let Some((text, _)) = self.source_line() {
                let before = text.chars().take(location.column.saturating_sub(1) as usize);
                let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
                writeln!(out, "{} | {text}\n{margin} | {indent}^\n{margin} |", location.line)?;
            }
        }
        for (level, text) in self.children() {
            let text = text.trim_end().replace('\n', &format!("\n{margin}         "));
            writeln!(out, "{margin} = {level}: {text}")?;
        }
        out.write_char('\n')
    }
}
