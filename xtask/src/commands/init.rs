//! `cargo omp init`: makes this tool the workspace's compiler wrapper.

use std::fs;
use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use super::cargo::{self, Workspace};
use crate::arch::{self, Arch};
use crate::wrapper;

fn set(config: &mut DocumentMut, table: &str, key: &str, value: &str) -> Result<()> {
    let entries = config.entry(table).or_insert_with(toml_edit::table).as_table_like_mut();
    let entries = entries.with_context(|| format!("`{table}` is not a table"))?;
    let entry = entries.entry(key).or_insert(Item::None);
    if entry.as_str() != Some(value) {
        *entry = toml_edit::value(value);
    }
    Ok(())
}

/// How the configuration names this tool: if `PATH` finds it, in a way that suits other machines.
fn own_name() -> Result<String> {
    let own = std::env::current_exe()?.canonicalize()?;
    let on_path = which::which("cargo-omp").ok().and_then(|path| path.canonicalize().ok());
    Ok(if on_path.as_ref() == Some(&own) { "cargo-omp".into() } else { own.display().to_string() })
}

/// Edits the configuration of the current workspace, and keeps all else that it says.
pub fn run(arch: Option<Arch>) -> Result<ExitCode> {
    let folder = Workspace::find(&[])?.workspace_root.join(".cargo");
    // Cargo prefers the older name, where it exists.
    let path = Some(folder.join("config")).filter(|old| old.is_file());
    let path = path.unwrap_or_else(|| folder.join("config.toml"));
    let edit = || {
        let mut config: DocumentMut = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => DocumentMut::new(),
            text => text?.parse()?,
        };
        set(&mut config, "build", "rustc-wrapper", &own_name()?)?;
        if let Some(inner) = cargo::users_wrapper()? {
            set(&mut config, "env", wrapper::INNER_VARIABLE, &inner.to_string_lossy())?;
        }
        if let Some(arch) = arch {
            set(&mut config, "env", arch::VARIABLE, &arch.to_string())?;
        }
        fs::create_dir_all(&folder)?;
        anyhow::Ok(fs::write(&path, config.to_string())?)
    };
    edit().with_context(|| format!("cannot edit {}", path.display()))?;
    println!("Wrote {}. Plain cargo commands in this workspace now embed PTX.", path.display());
    if std::env::var_os("RUSTC_WRAPPER").is_some() {
        eprintln!("warning: RUSTC_WRAPPER is set, and overrides that file; unset it");
    }
    Ok(ExitCode::SUCCESS)
}
