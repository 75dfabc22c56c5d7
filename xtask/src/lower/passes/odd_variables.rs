//! Gives every variable a type that PTX has.
//!
//! The optimiser splits a variable by the accesses to it, so three bytes that are always copied
//! together become an `i24`. The code generator then declares a `.u24`; but it writes any array as
//! bytes.

use crate::llvm::Module;

/// Makes each integer of an odd width an array of one.
pub fn wrap(module: &Module) {
    for old in module.variables() {
        let is_odd = |bits: u32| bits > 1 && !matches!(bits, 8 | 16 | 32 | 64);
        let Some(initial) = old.initializer().filter(|it| it.ty().int_bits().is_some_and(is_odd))
        else {
            continue;
        };
        let (name, array) = (old.name(), initial.in_array());
        old.set_name("");
        let new = module.add_variable(&name, array.ty(), old.ty().address_space(), Some(array));
        new.set_alignment(old.alignment());
        if !old.is_mutable() {
            new.make_immutable();
        }
        old.replace(new);
    }
}
