//! The objects of traits under `#[declare_target]`.
//!
//! Each kernel is a module of its own, in which a method has another address, or none. So the copy of
//! an object gets a table that has a number for each method, and a call through it picks the method by
//! that number.

use std::collections::HashMap;

use omp_device::abi::copy_plan::{Implementor, TraitPlan};
use omp_device::abi::symbols::OBJECT_KEY;

use super::refusal::{Reason, Refusal, Verdict};
use super::types::Describer;
use crate::llvm::{DebugType, Module, Type, Value};
use crate::lower::analysis::constants::{bytes_of, contents};

/// The number of the first method. No address is as large.
const FIRST_METHOD: u64 = 0x7a5e_0b1e_0000_0000;

/// The words that start every table: the destructor, the size and the alignment.
const FIRST_METHOD_WORD: usize = 3;

/// A word of one of rustc's tables.
#[derive(Clone, Copy)]
enum Word {
    Number(u64),
    /// A method, or the table of a supertrait.
    Symbol(Value),
}

/// The table of one type for one trait.
#[derive(Clone)]
struct Table {
    of: String,
    ty: DebugType,
    key: u128,
    key_word: usize,
    variable: Value,
}

/// A method that a kernel's data has in a table.
pub struct Method {
    /// Its symbol.
    pub name: String,
    /// Its signature.
    pub signature: Type,
    /// Its offset in the table.
    pub offset: u64,
    /// What stands for it there.
    pub number: u64,
}

/// The tables that the program has.
#[derive(Default)]
pub struct Objects {
    tables: Vec<Table>,
    words: HashMap<Value, Vec<Word>>,
    /// The methods that plans have asked for.
    pub methods: Vec<Method>,
}

/// The traits and the tables in one plan.
#[derive(Default)]
pub struct Tables {
    traits: HashMap<String, usize>,
    starts: HashMap<Value, usize>,
}

/// The trait in `name`, without what follows it and without the values of its associated types.
fn trait_in(name: &str) -> String {
    let (mut found, mut depth, mut argument) = (String::new(), 0, 0);
    for letter in name.replace("->", ":").chars() {
        match (letter, depth) {
            (' ' | ')' | '>' | ',', 0) => break,
            ('=', 1) if found[argument..].starts_with('<') => return found[..argument].into(),
            ('=', 1) => return format!("{}>", &found[..argument]),
            ('<', 0) | (',', 1) => argument = found.len(),
            _ => {}
        }
        depth += i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter));
        found.push(letter);
    }
    found
}

impl Objects {
    /// Adds the tables in `twin`.
    pub fn find(&mut self, twin: &Module) {
        for variable in twin.variables().into_iter().filter(|it| it.name().starts_with("vtable.")) {
            self.read(twin, variable);
            self.tables.extend(self.table(twin, variable));
        }
    }

    /// Notes the words of the table in `variable`, and those of its supertraits' tables.
    fn read(&mut self, twin: &Module, variable: Value) {
        let mut words = Vec::new();
        for part in variable.initializer().into_iter().flat_map(Value::operands) {
            if part.is_variable() {
                self.read(twin, part);
            }
            if part.is_symbol() {
                words.push(Word::Symbol(part));
            } else {
                let bytes = bytes_of(twin, part);
                words.extend(
                    bytes.as_chunks().0.iter().map(|it| Word::Number(u64::from_le_bytes(*it))),
                );
            }
        }
        self.words.insert(variable, words);
    }

    fn table(&self, twin: &Module, variable: Value) -> Option<Table> {
        let mut words = self.words.get(&variable)?.iter().enumerate();
        let (key_word, method) = words.find_map(|(at, word)| match word {
            Word::Symbol(method) if method.name().contains(OBJECT_KEY) => Some((at, *method)),
            _ => None,
        })?;
        let constants =
            method.instructions().into_iter().flat_map(Value::operands).filter_map(contents);
        let key = constants.map(|it| bytes_of(twin, it)).find_map(|bytes| bytes.try_into().ok())?;
        let described = variable.described_type()?;
        let of = trait_in(described.name().rsplit_once(" as ")?.1);
        Some(Table {
            of,
            ty: described.inner()?,
            key: u128::from_ne_bytes(key),
            key_word,
            variable,
        })
    }

    /// The number that stands for `function` at `offset` in a table.
    fn number(&mut self, function: Value, offset: u64) -> u64 {
        let name = function.name();
        let known = self.methods.iter().find(|it| (&it.name, it.offset) == (&name, offset));
        known.map(|it| it.number).unwrap_or_else(|| {
            let number = FIRST_METHOD + self.methods.len() as u64;
            self.methods.push(Method { name, signature: function.content_type(), offset, number });
            number
        })
    }
}

impl Describer<'_> {
    /// The number in the plan of the trait of the type `dyn Trait`.
    pub fn objects_of(&mut self, object: DebugType) -> Verdict<usize> {
        let of = trait_in(object.name().trim_start_matches('(').trim_start_matches("dyn "));
        if let Some(&known) = self.tables.traits.get(&of) {
            return Ok(known);
        }
        let mut tables =
            Vec::from_iter(self.objects.tables.iter().filter(|it| it.of == of).cloned());
        tables.sort_by_key(|table| table.key);
        tables.dedup_by_key(|table| table.key);
        let key_word = tables.first().ok_or_else(|| Refusal::of(object, Reason::Object))?.key_word;
        let number = self.plan.traits.len();
        self.plan.traits.push(TraitPlan { key_word, implementors: Vec::new() });
        self.tables.traits.insert(of, number);
        for Table { ty, key, variable, .. } in tables {
            let ty = self.number(ty).map_err(|it| it.behind(&format!(".{}", ty.name())))?;
            let table = self.table_start(variable);
            self.plan.traits[number].implementors.push(Implementor { key, ty, table });
        }
        Ok(number)
    }

    /// Where the plan has the table in `variable`. It has no destructor: the host frees what a dropped
    /// object owned.
    fn table_start(&mut self, variable: Value) -> usize {
        if let Some(&known) = self.tables.starts.get(&variable) {
            return known;
        }
        let (start, words) = (self.plan.tables.len(), self.objects.words[&variable].clone());
        self.tables.starts.insert(variable, start);
        self.plan.tables.resize(start + words.len(), 0);
        for (at, word) in words.into_iter().enumerate() {
            match word {
                Word::Number(number) => self.plan.tables[start + at] = number,
                Word::Symbol(it) if at < FIRST_METHOD_WORD || it.name().contains(OBJECT_KEY) => {}
                Word::Symbol(method) if method.is_function() => {
                    self.plan.tables[start + at] = self.objects.number(method, 8 * at as u64);
                }
                Word::Symbol(table) => {
                    let table = self.table_start(table);
                    self.plan.links.push((start + at, table));
                }
            }
        }
        start
    }
}

#[cfg(test)]
mod tests {
    use super::trait_in;

    #[test]
    fn an_object_and_a_table_spell_a_trait_alike() {
        for (object, table) in [
            ("a::Shape + core::marker::Send)", "a::Shape>::{vtable_type}"),
            ("a::Field<Out=(u8, f32)>", "a::Field>::{vtable_type}"),
            (
                "a::Map<[u8; 2], fn(u8) -> u8, Out=f32>",
                "a::Map<[u8; 2], fn(u8) -> u8>>::{vtable_type}",
            ),
        ] {
            assert_eq!(trait_in(object), trait_in(table));
        }
        assert_ne!(trait_in("a::Map<f32>"), trait_in("a::Map<f64>"));
    }
}
