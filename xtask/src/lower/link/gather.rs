//! Links the kernels of a program, and all that they reach, into one module.

use super::libraries::{Index, Libraries};
use super::survey::Survey;
use super::{blake3, cpu_features, dispatch, hash_keys, heap, panics, retarget};
use crate::lower::analysis::kernel::{self, Found, KernelInfo};
use crate::lower::describe::objects::Objects;
use crate::lower::describe::roots::{self, Refused};
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context as _, Result};
use omp_device::abi::{Key, Site, symbols};

use crate::arch::Arch;
use crate::llvm::{Context, Linkage, Machine, Module, Value};

/// Whether instructions remember their place in the source.
#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    /// They do.
    Keep,
    /// They do not.
    Drop,
}

/// Kernels, and the code that they need.
pub struct Program {
    /// The kernels, in the order of the source.
    pub kernels: Vec<KernelInfo>,
    /// For each of them, the types in its data that cannot be copied.
    pub refused: HashMap<Key, Vec<Refused>>,
    /// The code.
    pub module: Module,
    machine: Machine,
}

/// The functions that `kernel` starts from: its body, and those that passes add calls of.
pub fn roots(kernel: &KernelInfo) -> Vec<String> {
    let guards =
        if kernel.has(Site::TEAMS) { &[symbols::ONCE_BEGIN, symbols::ONCE_END][..] } else { &[] };
    let support =
        [symbols::ABORT, symbols::STACK_OVERFLOW].into_iter().chain(guards.iter().copied());
    let allocator =
        heap::REQUESTS.into_iter().map(|[.., serves]| serves).filter(|_| kernel.allocates);
    let support = support.chain(allocator).chain(kernel.formats.then_some(symbols::FORMAT_PANIC));
    std::iter::once(kernel.body_name()).chain(support.map(String::from)).collect()
}

/// Every definition in `module`, with aliases.
fn definitions(module: &Module) -> Vec<Value> {
    let defined = module.symbols().into_iter().filter(|symbol| !symbol.is_declaration());
    defined.chain(module.aliases()).collect()
}

/// Lets the linker leave out whatever the other module does not use.
fn offer(module: &Module) {
    for symbol in definitions(module).into_iter().filter(|symbol| !symbol.is_local()) {
        symbol.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
}

/// Declares `names`, so that the next link brings them in. The linker corrects the type.
fn ask_for(module: &Module, names: &[String]) {
    for name in names.iter().filter(|name| module.symbol(name).is_none()) {
        module.add_function(name, module.context().void().function(&[]));
    }
}

/// A module with the definitions of `names` in `bitcode`, and all that they use there.
pub fn select(
    context: Context,
    machine: &Machine,
    bitcode: &[u8],
    names: &[String],
) -> Result<Module> {
    let (library, part) = (context.read_lazily(bitcode)?, context.module());
    retarget::adopt(&library, machine);
    machine.adopt(&part);
    offer(&library);
    ask_for(&part, names);
    part.link(library)?;
    Ok(part)
}

/// The part of a program's `bitcode` that `kernels` need, once `change` has been made to it; and what
/// that gives.
pub fn excerpt<T: Send>(
    bitcode: &[u8],
    kernels: &[KernelInfo],
    arch: Arch,
    change: impl FnOnce(&Module) -> T,
) -> Result<(Vec<u8>, T)> {
    let names: Vec<_> = kernels.iter().flat_map(roots).collect();
    Context::scoped(|context| {
        let module = select(context, &Machine::new(arch)?, bitcode, &names)?;
        let changed = change(&module);
        Ok((module.bitcode(), changed))
    })
}

impl Program {
    /// The [`roots`] of `kernel`.
    pub fn roots(&self, kernel: &KernelInfo) -> Vec<Value> {
        roots(kernel).iter().filter_map(|name| self.module.function(name)).collect()
    }

    /// The code in a form from which each thread can link what its kernel needs.
    pub fn bitcode(&self) -> Result<Vec<u8>> {
        let roots: Vec<_> = self.kernels.iter().flat_map(|kernel| self.roots(kernel)).collect();
        panics::drop_formatters(&self.module, &roots);
        offer(&self.module);
        roots.iter().for_each(|root| root.set_linkage(Linkage::LLVMExternalLinkage));
        self.machine.run(&self.module, "globaldce")?;
        Ok(self.module.bitcode())
    }

    /// Takes the kernels that are new from one twin, and leaves them the only symbols that it exports.
    fn add_kernels(&mut self, twin: &Module, objects: &mut Objects) -> Result<()> {
        let mut found = kernel::find(twin)?;
        retarget::adopt(twin, &self.machine);
        for symbol in definitions(twin) {
            symbol.set_linkage(Linkage::LLVMInternalLinkage);
        }
        let mut known: HashSet<_> = self.kernels.iter().map(|kernel| kernel.key).collect();
        found.retain(|it| known.insert(it.kernel.key));
        for Found { kernel, body, ty } in found {
            body.set_name(&kernel.body_name());
            body.set_linkage(Linkage::LLVMExternalLinkage);
            let (copy_plan, refused) = roots::plan(ty, objects)
                .with_context(|| format!("cannot read the type of {kernel}"))?;
            self.refused.insert(kernel.key, refused);
            self.kernels.push(KernelInfo { copy_plan, ..kernel });
        }
        Ok(())
    }

    /// Takes the definitions of `names` from `bitcode`, with what they use there.
    fn add_symbols(
        &self,
        bitcode: &[u8],
        names: &[String],
        index: &Index,
        lines: Lines,
    ) -> Result<()> {
        let part = select(self.module.context(), &self.machine, bitcode, names)?;
        for symbol in names.iter().filter_map(|name| part.symbol(name)) {
            // This keeps it until the program can refer to it.
            if !symbol.is_declaration() {
                symbol.set_linkage(Linkage::LLVMWeakODRLinkage);
            }
        }
        self.add(part, index, lines)
    }

    fn add(&self, part: Module, index: &Index, lines: Lines) -> Result<()> {
        self.machine.run(&part, "globaldce")?;
        if lines == Lines::Drop {
            part.strip_debug_info();
        }
        retarget::translate(&part, &self.machine, &|name| index.find(name).is_some())?;
        heap::redirect(&part);
        hash_keys::fix(&part);
        self.module.link(part)
    }

    /// Notes which kernels reach the allocator by themselves, and so also format their panics. It says
    /// whether that is news for any.
    pub fn find_allocations(&mut self) -> bool {
        let requests = Vec::from_iter(heap::allocations(&self.module));
        if requests.is_empty() && !self.kernels.iter().any(|kernel| kernel.allocates) {
            return false;
        }
        let (survey, mut is_news) = (Survey::of(&self.module), false);
        for kernel in &mut self.kernels {
            let reach = survey.reach(&Vec::from_iter(self.module.function(&kernel.body_name())));
            let allocates = requests.iter().any(|&request| reach.contains(request));
            is_news |= std::mem::replace(&mut kernel.allocates, allocates) != allocates;
            // All lanes of a team would format the message, and wait for each other while they do.
            kernel.formats = allocates && !kernel.has(Site::TEAMS);
        }
        is_news
    }

    /// The names of what the kernels use and the module lacks.
    fn missing(&self) -> HashSet<String> {
        let (survey, mut missing) = (Survey::of(&self.module), HashSet::new());
        for kernel in &self.kernels {
            missing.extend(survey.reach(&self.roots(kernel)).symbols);
        }
        // The check may put a panic in place of code for the CPU.
        missing.extend(self.module.function(symbols::PANIC_STR));
        missing.retain(|symbol| symbol.is_declaration() && !survey.hazards.contains_key(symbol));
        missing.into_iter().map(Value::name).collect()
    }
}

/// Finds the kernels in the twins, and their code wherever it is.
pub fn gather(libraries: &Libraries, arch: Arch, lines: Lines) -> Result<Program> {
    let (context, index) = (Context::create(), libraries.index()?);
    let (kernels, refused, mut objects) = Default::default();
    let mut program =
        Program { kernels, refused, module: context.module(), machine: Machine::new(arch)? };
    program.machine.adopt(&program.module);
    let twins = libraries.twins_that_mention(&[symbols::MARKER, symbols::OBJECT_KEY])?;
    let twins = twins.into_iter().map(|twin| context.read(twin)).collect::<Result<Vec<_>>>()?;
    twins.iter().for_each(|twin| Objects::find(&mut objects, twin));
    twins.iter().try_for_each(|twin| program.add_kernels(twin, &mut objects))?;
    for twin in twins {
        dispatch::export(&twin, &objects.methods);
        program.add(twin, &index, lines)?;
    }
    program.kernels.sort_by_cached_key(|kernel| {
        (kernel.location.file.clone(), kernel.facts.line, kernel.body_name())
    });
    ask_for(&program.module, &[symbols::PANIC_STR.into()]);

    let mut tried = HashSet::new();
    loop {
        program.kernels.iter().for_each(|kernel| ask_for(&program.module, &roots(kernel)));
        dispatch::add(&program.module, &objects.methods);
        cpu_features::drop_stores(&program.module);
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for name in program.missing().into_iter().filter(|name| tried.insert(name.clone())) {
            if let Some(member) = index.find(&name) {
                wanted.entry(member).or_default().push(name);
            }
        }
        if wanted.is_empty() && !program.find_allocations() {
            break;
        }
        for (member, mut names) in wanted {
            names.sort();
            if let Some(bitcode) = libraries.bitcode(member)? {
                program.add_symbols(bitcode, &names, &index, lines)?;
            }
        }
    }
    panics::check_signatures(&program.module);
    for source in [include_str!("primitives.ll"), include_str!("x86.ll"), blake3::SOURCE] {
        program.machine.link_text(&program.module, source)?;
    }
    Ok(program)
}
