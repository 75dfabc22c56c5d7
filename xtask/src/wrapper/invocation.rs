//! A command line that cargo has written for rustc.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};

use super::INNER_VARIABLE;

/// The options whose value may be the next word.
const WITH_VALUE: [&str; 24] = [
    "-A",
    "-C",
    "-D",
    "-F",
    "-L",
    "-W",
    "-Z",
    "-l",
    "-o",
    "--cap-lints",
    "--cfg",
    "--check-cfg",
    "--codegen",
    "--crate-name",
    "--crate-type",
    "--edition",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "--print",
    "--sysroot",
    "--target",
];

/// An option with its value, or a word that has none.
#[derive(Clone)]
pub struct Argument {
    /// The option; for a codegen or an unstable option, its whole name, such as `-Copt-level`.
    pub name: String,
    /// Its value.
    pub value: Option<String>,
    words: Vec<String>,
}

impl Argument {
    /// The argument that starts with `word`, and perhaps takes the next from `rest`.
    fn parse(word: String, rest: &mut impl Iterator<Item = String>) -> Self {
        let split = |text: &str| match text.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
            None => (text.to_owned(), None),
        };
        let mut words = vec![word.clone()];
        let (mut name, mut value) = if WITH_VALUE.contains(&word.as_str()) {
            words.extend(rest.next());
            (word, words.get(1).cloned())
        } else if word.starts_with("--") {
            split(&word)
        } else if let Some(short) = word.get(..2).filter(|short| WITH_VALUE.contains(short)) {
            (short.to_owned(), Some(word[2..].to_owned()))
        } else {
            (word, None)
        };
        if matches!(name.as_str(), "-C" | "--codegen" | "-Z") {
            let family = if name == "-Z" { "-Z" } else { "-C" };
            (name, value) = split(&value.unwrap_or_default());
            name = format!("{family}{}", name.replace('_', "-"));
        }
        Self { name, value, words }
    }

    /// The argument as it was written.
    pub fn words(&self) -> &[String] {
        &self.words
    }
}

/// One call of the compiler.
pub struct Invocation {
    /// rustc, perhaps after a workspace's wrapper such as clippy.
    compiler: Vec<OsString>,
    /// What follows.
    pub arguments: Vec<Argument>,
    /// Whether some came in an `@file`, as they do when they are too long for a command line.
    has_file: bool,
}

/// The words that `word` stands for: the lines of the file that `@` names, or else itself.
fn expand(word: String) -> Result<Vec<String>> {
    // `@shell:` has a syntax of its own, and only rustc's nightly knows it.
    let Some(path) = word.strip_prefix('@').filter(|path| !path.starts_with("shell:")) else {
        return Ok(vec![word]);
    };
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read the arguments in `{path}`"))?;
    Ok(text.lines().map(String::from).collect())
}

/// Whether `word` is a path to the compiler.
pub fn is_rustc(word: &OsStr) -> bool {
    let path = Path::new(word);
    path.file_stem().is_some_and(|stem| stem == "rustc")
}

impl Invocation {
    /// Reads the wrapper's own arguments.
    pub fn parse(mut compiler: Vec<OsString>) -> Result<Self> {
        let programs = if compiler.get(1).is_some_and(|word| is_rustc(word)) { 2 } else { 1 };
        let words: Result<Vec<_>, _> =
            compiler.drain(programs..).map(OsString::into_string).collect();
        let words = words.map_err(|word| anyhow!("rustc needs UTF-8, not {word:?}"))?;
        let has_file = words.iter().any(|word| word.starts_with('@'));
        let words = words.into_iter().map(expand).collect::<Result<Vec<_>>>()?;
        let mut words = words.into_iter().flatten();
        let arguments = std::iter::from_fn(|| Some(Argument::parse(words.next()?, &mut words)));
        Ok(Self { compiler, arguments: arguments.collect(), has_file })
    }

    /// The compiler itself.
    pub fn rustc(&self) -> &OsStr {
        &self.compiler[self.compiler.len() - 1]
    }

    /// Whether the option `name` is given.
    pub fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.name == name)
    }

    /// Every value of the option `name`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let matching = self.arguments.iter().filter(move |argument| argument.name == name);
        matching.map(|argument| argument.value.as_deref().unwrap_or("yes"))
    }

    /// The value that takes effect.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    /// Whether the list that the option `name` takes includes `item`.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let kind = |entry: &str| entry.split('=').next() == Some(item);
        self.values(name).any(|list| list.split(',').any(kind))
    }

    /// Adds an argument of one word.
    pub fn push(&mut self, word: String) {
        self.arguments.push(Argument::parse(word, &mut std::iter::empty()));
    }

    /// The files of the crates that this one names.
    pub fn externs(&self) -> impl Iterator<Item = &Path> {
        self.values("--extern").filter_map(|value| Some(Path::new(value.split_once('=')?.1)))
    }

    /// The file in the output folder that is named after the crate, between `prefix` and `suffix`.
    pub fn output(&self, prefix: &str, suffix: &str) -> PathBuf {
        let [folder, name, hash] = ["--out-dir", "--crate-name", "-Cextra-filename"]
            .map(|option| self.value(option).unwrap_or_default());
        Path::new(folder).join(format!("{prefix}{name}{hash}{suffix}"))
    }

    /// Whether the caller reads messages as JSON.
    pub fn wants_json(&self) -> bool {
        self.value("--error-format") == Some("json")
    }

    /// Whether the result is a program.
    pub fn is_executable(&self) -> bool {
        self.has("--test") || !self.has("--crate-type") || self.lists("--crate-type", "bin")
    }

    /// Whether the result is a staticlib, alone or among others.
    pub fn is_staticlib(&self) -> bool {
        !self.has("--test") && self.lists("--crate-type", "staticlib")
    }

    /// Whether the result holds all of its dependencies, and so gets the PTX.
    pub fn is_whole(&self) -> bool {
        self.is_linked() || self.is_staticlib()
    }

    /// Whether the linker runs.
    pub fn is_linked(&self) -> bool {
        self.is_executable()
            || ["cdylib", "dylib"].iter().any(|kind| self.lists("--crate-type", kind))
    }

    /// The arguments as they were written.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().flat_map(Argument::words)
    }

    /// `words`, or an `@file` that holds them if this call came with one. Its name ends in `suffix`.
    pub fn shorten(&self, words: Vec<String>, suffix: &str) -> Result<Vec<String>> {
        let fits = |word: &String| !word.contains('\n') && !word.starts_with('@');
        if !self.has_file || !self.has("--out-dir") || !words.iter().all(fits) {
            return Ok(words);
        }
        let path = self.output("", suffix);
        let folder = path.parent().unwrap_or(Path::new("."));
        let text = String::from_iter(words.iter().flat_map(|word| [word, "\n"]));
        (std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(vec![format!("@{}", path.display())])
    }

    /// The call as cargo would make it, through the user's own wrapper if there is one.
    pub fn command(&self) -> Result<Command> {
        let inner = std::env::var_os(INNER_VARIABLE).filter(|inner| !inner.is_empty());
        let programs: Vec<_> = inner.iter().chain(&self.compiler).collect();
        let mut command = Command::new(programs[0]);
        command.args(&programs[1..]).args(self.shorten(self.words().cloned().collect(), ".args")?);
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_is_understood() {
        let line = "clippy-driver /bin/rustc a.rs -C opt-level=1 -Copt_level=2 -Clto \
                    --emit=dep-info,link --extern a=/x/liba.rlib -Ldependency=/x -Z a_b=no";
        let call = Invocation::parse(line.split(' ').map(Into::into).collect()).unwrap();
        assert_eq!(call.rustc(), "/bin/rustc");
        assert_eq!((call.value("-Copt-level"), call.value("-Clto")), (Some("2"), Some("yes")));
        assert_eq!((call.value("-L"), call.value("-Za-b")), (Some("dependency=/x"), Some("no")));
        assert!(call.lists("--emit", "link") && call.externs().eq([Path::new("/x/liba.rlib")]));
    }
}
