//! Searches the description of a kernel's type for pointers, which would lead to the host's memory.

use crate::llvm::DebugType;

/// The fields of a kernel that the runtime fills with the device's own addresses.
const RUNTIME_FIELDS: [&str; 2] = ["header", "slots"];

/// A pointer inside a type of the user's.
#[derive(PartialEq)]
pub struct Pointer {
    /// Whether that type is an array's element, and not a captured value.
    pub in_element: bool,
    /// The type.
    pub holder: String,
    /// The fields that lead from it to the pointer, such as `.names.0`; empty if it is the pointer.
    pub path: String,
    /// The pointer's type.
    pub ty: String,
}

/// The name of a type. An array has none of its own.
fn name_of(ty: DebugType) -> String {
    match (ty.name(), ty.parts().first()) {
        (name, Some(&element)) if name.is_empty() => format!("[{}; _]", name_of(element)),
        (name, _) => name,
    }
}

/// The path to the first pointer in `ty`, and the pointer's type.
fn first_pointer(ty: DebugType) -> Option<(String, String)> {
    let name = ty.name();
    // A reference to a slice or a trait object is described as a struct.
    if ty.is_pointer() || !ty.is_field() && name.starts_with(['&', '*']) {
        return Some((String::new(), name));
    }
    let (path, pointer) = ty.parts().into_iter().find_map(first_pointer)?;
    if !ty.is_field() || name.is_empty() {
        return Some((path, pointer));
    }
    Some((format!(".{}{path}", name.trim_start_matches("__")), pointer))
}

/// Descends through omp-device's own types to the fields that hold the user's.
fn search(ty: DebugType, found: &mut Vec<Pointer>) {
    let name = ty.name();
    let inside = ty.parts().first().copied();
    let (in_element, users) = match name.as_str() {
        "captured" if ty.is_field() => (false, inside),
        "element" if ty.is_field() => (true, inside.and_then(|array| array.parts().pop())),
        _ if !ty.is_field() && (name.starts_with("{closure") || ty.is_pointer()) => {
            (false, Some(ty))
        }
        // `lastprivate` keeps its type in an array of no elements.
        "" if inside.is_some_and(|part| !part.is_field()) => (false, inside),
        _ => return ty.parts().into_iter().for_each(|part| search(part, found)),
    };
    if let Some(users) = users
        && let Some((path, ty)) = first_pointer(users)
    {
        let pointer = Pointer { in_element, holder: name_of(users), path, ty };
        if !found.contains(&pointer) {
            found.push(pointer);
        }
    }
}

/// The pointers in the kernel type `program`, or `None` if its fields are not described.
pub fn find(program: DebugType) -> Option<Vec<Pointer>> {
    let (fields, mut found) = (program.parts(), Vec::new());
    fields.iter().find(|field| field.is_field())?;
    for field in fields {
        if !RUNTIME_FIELDS.contains(&field.name().as_str()) {
            search(field, &mut found);
        }
    }
    Some(found)
}
