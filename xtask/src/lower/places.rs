//! Keeps lines and columns out of a kernel's bitcode, and puts them into its PTX. So the cache still
//! has a kernel that has only moved in its file.
//!
//! They are in the `Location`s that panics carry. Each gets a stand-in, which the optimiser is not let
//! to see, and which therefore is still there in the PTX.

use super::analysis::kernel::KernelInfo;
use crate::llvm::{Module, Value};
use crate::section::{Image, SOURCE_COMMENT};

/// The stand-in for the first place; the others follow.
const FIRST: u64 = 0x7a5e_1e55_0000_0000;

/// The line and the column of each `Location`, as the word that holds both.
#[derive(Default)]
pub struct Places(Vec<u64>);

/// The pointer to the file's name, its length and the place, if `variable` is a `Location`.
fn parts(variable: Value) -> Option<(Value, [u8; 8], u64)> {
    let value = variable.initializer().filter(|_| variable.is_local() && !variable.is_mutable())?;
    let [file, numbers] = Vec::from_iter(value.operands()).try_into().ok()?;
    let name = file.is_variable().then(|| file.initializer()?.as_bytes())??;
    let numbers = numbers.as_bytes()?;
    let (length, place) = numbers.split_first_chunk()?;
    let is_file = name.ends_with(b".rs\0") && variable.alignment() == 8;
    is_file.then_some((file, *length, u64::from_le_bytes(place.try_into().ok()?)))
}

impl Places {
    /// Takes the places out of `module`.
    pub fn take(module: &Module) -> Self {
        let mut places = Vec::new();
        for variable in module.variables() {
            let Some((file, length, place)) = parts(variable) else { continue };
            let numbers = [length, (FIRST + places.len() as u64).to_le_bytes()];
            let numbers = module.context().bytes(numbers.as_flattened());
            variable.set_initializer(Value::packed(&mut [file, numbers]));
            variable.hide_initializer();
            // Its name was a hash of its value.
            variable.set_name(&format!("anon.place.{}", places.len()));
            places.push(place);
        }
        Self(places)
    }

    /// Puts them into the `image` of `kernel`, with that kernel's own place. When it was compiled,
    /// the kernel had this `name`.
    pub fn restore(&self, image: &mut Image, name: &str, kernel: &KernelInfo) {
        let real = |line: &str| {
            let (start, word) = line.strip_suffix("};")?.rsplit_once(' ')?;
            let place = self.0.get(word.parse::<u64>().ok()?.checked_sub(FIRST)? as usize)?;
            Some(format!("{start} {place}}};"))
        };
        // PTX is ASCII, even in comments.
        let source = kernel.location.to_string().replace(|c: char| !matches!(c, ' '..='~'), "?");
        let mut ptx = format!("{SOURCE_COMMENT}{source}\n");
        for line in image.ptx.replace(name, &kernel.entry_name()).lines() {
            ptx.extend([real(line).as_deref().unwrap_or(line), "\n"]);
        }
        (image.ptx, image.name) = (ptx, image.name.replace(name, &kernel.entry_name()));
        image.header.key = kernel.key;
    }
}
