//! Makes a long copy or fill go word by word. LLVM makes any of over 64 bytes a loop over single bytes, however
//! aligned they are, and Rust moves every large value by such a copy.

use anyhow::Result;

use crate::llvm::{Builder, Module, Value};
use crate::lower::passes::Unit;

/// LLVM does well up to this size.
const MOST_BYTES_LEFT: u64 = 64;

/// Up to this many words are all loaded, and then all stored, without a loop.
const MOST_WORDS_AT_ONCE: u64 = 16;

/// The operation of `call`, and the size of the words that it should use, if it should.
fn plan(call: Value) -> Option<(&'static str, u64)> {
    let name = call.callee()?.name();
    let operation = ["memcpy", "memmove", "memset"].into_iter().find(|it| name.contains(it))?;
    let sides = if operation == "memset" { 0..1 } else { 0..2 };
    let word = sides.map(|side| call.argument_alignment(side)).fold(8, u64::min);
    let (len, is_volatile) = (call.operand(2), call.operand(3).as_int()? != 0);
    let is_long =
        len.ty().int_bits() == Some(64) && len.as_int().is_none_or(|it| it > MOST_BYTES_LEFT);
    (word > 1 && is_long && !is_volatile).then_some((operation, word))
}

/// Replaces `copy` by loads of `count` words of this `size`, and then their stores.
pub(super) fn unroll(module: &Module, copy: Value, size: u64, count: u64) {
    let context = module.context();
    let (builder, word) = (Builder::before(copy), context.int(8 * size as u32));
    let address =
        |side, index| builder.offset(word, copy.operand(side), context.int(64).constant(index));
    let words = Vec::from_iter((0..count).map(|index| builder.load(word, address(1, index))));
    for (index, value) in (0..).zip(words) {
        builder.store(value, address(0, index));
    }
    copy.erase();
}

/// Does that for each one whose addresses are aligned.
pub fn widen(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    let calls = module.instructions().filter(|it| it.is_memory_intrinsic());
    let mut looped = std::collections::BTreeSet::new();
    for (call, (operation, word)) in Vec::from_iter(calls.filter_map(|it| Some((it, plan(it)?)))) {
        let few = call
            .operand(2)
            .as_int()
            .filter(|len| len % word == 0 && len / word <= MOST_WORDS_AT_ONCE);
        if let Some(len) = few.filter(|_| operation != "memset") {
            unroll(module, call, word, len / word);
            continue;
        }
        let builder = Builder::before(call);
        let generic = |it: Value| if it.ty().is_pointer() { builder.generic(it) } else { it };
        let arguments = [0, 1, 2].map(|at| generic(call.operand(at)));
        module.call(&builder, &format!("by_words.{operation}.{word}"), None, &arguments);
        call.erase();
        looped.insert(word);
    }
    for &word in &looped {
        let text = include_str!("long_copies.ll").replace("<bytes>", &word.to_string());
        machine.link_text(module, &text.replace("<word>", &format!("i{}", 8 * word)))?;
    }
    if looped.is_empty() { Ok(()) } else { machine.run(module, "always-inline,globaldce") }
}
