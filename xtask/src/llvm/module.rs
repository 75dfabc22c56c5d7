//! Contexts and modules.

use std::ptr::null_mut;

use anyhow::{Result, bail, ensure};
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::{
    LLVMMetadataReplaceAllUsesWith, LLVMStripModuleDebugInfo, LLVMTemporaryMDNode,
};
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};

use super::{Builder, Linkage, Type, Value, bytes, c_string, list, take_message};

/// Owns one thread's types, constants and metadata.
#[derive(Clone, Copy)]
pub struct Context(pub(super) LLVMContextRef);

/// Functions and variables.
pub struct Module(pub(super) LLVMModuleRef);

fn buffer(data: &[u8]) -> LLVMMemoryBufferRef {
    ffi!(LLVMCreateMemoryBufferWithMemoryRangeCopy(data.as_ptr().cast(), data.len(), c"".as_ptr()))
}

/// Copies and frees `buffer`.
pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let data = bytes(ffi!(LLVMGetBufferStart(buffer)), ffi!(LLVMGetBufferSize(buffer))).to_vec();
    ffi!(LLVMDisposeMemoryBuffer(buffer));
    data
}

impl Context {
    /// A context for the calling thread, which lasts until the process ends.
    pub fn create() -> Self {
        Self(ffi!(LLVMContextCreate()))
    }

    /// Runs `work` in a context that is freed afterwards. No handle may outlive the call.
    pub fn scoped<T: Send>(work: impl FnOnce(Self) -> T) -> T {
        let context = Self::create();
        let result = work(context);
        ffi!(LLVMContextDispose(context.0));
        result
    }

    /// An empty module.
    pub fn module(self) -> Module {
        Module(ffi!(LLVMModuleCreateWithNameInContext(c"kernels".as_ptr(), self.0)))
    }

    /// Reads all of `bitcode`.
    pub fn read(self, bitcode: &[u8]) -> Result<Module> {
        let (buffer, mut module) = (buffer(bitcode), null_mut());
        let failed = ffi!(LLVMParseBitcodeInContext2(self.0, buffer, &mut module));
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        ensure!(failed == 0, "LLVM cannot read the bitcode");
        Ok(Module(module))
    }

    /// Reads the symbols of `bitcode`. Linking reads the bodies that it needs.
    pub fn read_lazily(self, bitcode: &[u8]) -> Result<Module> {
        let mut module = null_mut();
        let failed = ffi!(LLVMGetBitcodeModuleInContext2(self.0, buffer(bitcode), &mut module));
        ensure!(failed == 0, "LLVM cannot read the bitcode");
        Ok(Module(module))
    }

    /// Reads IR in its text form.
    pub fn parse(self, source: &str) -> Result<Module> {
        let (buffer, mut module, mut error) = (buffer(source.as_bytes()), null_mut(), null_mut());
        let failed = ffi!(LLVMParseIRInContext2(self.0, buffer, &mut module, &mut error));
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        ensure!(failed == 0, "{}", take_message(error));
        Ok(Module(module))
    }

    /// A constant array of bytes.
    pub fn bytes(self, bytes: &[u8]) -> Value {
        Value(ffi!(LLVMConstStringInContext2(self.0, bytes.as_ptr().cast(), bytes.len(), 1)))
    }

    /// A metadata string.
    pub fn string(self, text: &str) -> Value {
        let string = ffi!(LLVMMDStringInContext2(self.0, text.as_ptr().cast(), text.len()));
        Value(ffi!(LLVMMetadataAsValue(self.0, string)))
    }

    /// A metadata tuple.
    pub fn node(self, items: &[Value]) -> Value {
        let mut items: Vec<_> =
            items.iter().map(|item| ffi!(LLVMValueAsMetadata(item.0))).collect();
        let node = ffi!(LLVMMDNodeInContext2(self.0, items.as_mut_ptr(), items.len()));
        Value(ffi!(LLVMMetadataAsValue(self.0, node)))
    }

    /// The metadata of a loop that has this one `property`. It names itself first.
    pub fn loop_with(self, property: Value) -> Value {
        let itself = ffi!(LLVMTemporaryMDNode(self.0, null_mut(), 0));
        let mut items = [itself, ffi!(LLVMValueAsMetadata(property.0))];
        let node = ffi!(LLVMMDNodeInContext2(self.0, items.as_mut_ptr(), items.len()));
        ffi!(LLVMMetadataReplaceAllUsesWith(itself, node));
        Value(ffi!(LLVMMetadataAsValue(self.0, node)))
    }

    /// The number of a scope of atomics, such as `device`.
    pub fn sync_scope(self, name: &str) -> u32 {
        ffi!(LLVMGetSyncScopeID(self.0, name.as_ptr().cast(), name.len()))
    }
}

impl Module {
    /// Its context.
    pub fn context(&self) -> Context {
        Context(ffi!(LLVMGetModuleContext(self.0)))
    }

    /// Its functions, defined or not.
    pub fn functions(&self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstFunction(self.0)), |it| ffi!(LLVMGetNextFunction(it)), Value)
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    /// The instructions of all functions.
    pub fn instructions(&self) -> impl Iterator<Item = Value> + use<> {
        self.functions().into_iter().flat_map(Value::instructions)
    }

    /// Its variables.
    pub fn variables(&self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstGlobal(self.0)), |it| ffi!(LLVMGetNextGlobal(it)), Value)
    }

    /// Its second names for functions and variables.
    pub fn aliases(&self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstGlobalAlias(self.0)), |it| ffi!(LLVMGetNextGlobalAlias(it)), Value)
    }

    /// Its functions and variables.
    pub fn symbols(&self) -> Vec<Value> {
        [self.functions(), self.variables()].concat()
    }

    /// The function of this name.
    pub fn function(&self, name: &str) -> Option<Value> {
        Value::new(ffi!(LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len())))
    }

    /// The function, variable or alias of this name.
    pub fn symbol(&self, name: &str) -> Option<Value> {
        let (start, len) = (name.as_ptr().cast(), name.len());
        let variable = || Value::new(ffi!(LLVMGetNamedGlobalWithLength(self.0, start, len)));
        let alias = || Value::new(ffi!(LLVMGetNamedGlobalAlias(self.0, start, len)));
        self.function(name).or_else(variable).or_else(alias)
    }

    /// The calls of the function of this name.
    pub fn calls_of(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function of this name, which is declared with `signature` if it is new.
    pub fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// Inserts a call of the function `name`, which is declared by its `arguments` and its `result`, if any.
    pub fn call(
        &self,
        at: &Builder,
        name: &str,
        result: Option<Type>,
        arguments: &[Value],
    ) -> Value {
        let parameters = Vec::from_iter(arguments.iter().map(|it| it.ty()));
        let signature = result.unwrap_or(self.context().void()).function(&parameters);
        at.call(self.declare(name, signature), arguments)
    }

    /// Makes the users of `function` use the function `name`.
    pub fn redirect(&self, function: Value, name: &str) {
        function.replace_uses(self.declare(name, function.content_type()));
    }

    /// Lets the optimiser remove the functions `names` once nothing calls them.
    pub fn release(&self, names: &[&str]) {
        for function in names.iter().filter_map(|name| self.function(name)) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }

    /// A new function. A name that is taken gets a suffix.
    pub fn add_function(&self, name: &str, signature: Type) -> Value {
        Value(ffi!(LLVMAddFunction(self.0, c_string(name).as_ptr(), signature.0)))
    }

    /// A new variable in an address space: private with an `initial` value, else external.
    pub fn add_variable(&self, name: &str, ty: Type, space: u32, initial: Option<Value>) -> Value {
        let name = c_string(name);
        let variable = Value(ffi!(LLVMAddGlobalInAddressSpace(self.0, ty.0, name.as_ptr(), space)));
        if let Some(initial) = initial {
            variable.set_initializer(initial);
            variable.set_linkage(Linkage::LLVMInternalLinkage);
        }
        variable
    }

    /// The bytes that a value of `ty` takes.
    pub fn size_of(&self, ty: Type) -> u64 {
        let layout = ffi!(LLVMGetModuleDataLayout(self.0));
        ffi!(LLVMABISizeOfType(layout, ty.0))
    }

    /// Moves in the external definitions of `other`, and the discardable ones that are then used.
    pub fn link(&self, other: Self) -> Result<()> {
        let other = std::mem::ManuallyDrop::new(other);
        ensure!(ffi!(LLVMLinkModules2(self.0, other.0)) == 0, "LLVM cannot link two modules");
        Ok(())
    }

    /// Removes `global_asm!`.
    pub fn clear_assembly(&self) {
        ffi!(LLVMSetModuleInlineAsm2(self.0, c"".as_ptr(), 0));
    }

    /// Removes source lines and descriptions of types.
    pub fn strip_debug_info(&self) {
        ffi!(LLVMStripModuleDebugInfo(self.0));
    }

    /// Fails if the IR is malformed.
    pub fn verify(&self) -> Result<()> {
        let (action, mut message) = (LLVMVerifierFailureAction::LLVMReturnStatusAction, null_mut());
        let failed = ffi!(LLVMVerifyModule(self.0, action, &mut message));
        let message = take_message(message);
        if failed != 0 {
            bail!("malformed IR: {message}");
        }
        Ok(())
    }

    /// The module in a form that another thread's context can read.
    pub fn bitcode(&self) -> Vec<u8> {
        take_buffer(ffi!(LLVMWriteBitcodeToMemoryBuffer(self.0)))
    }

    /// The module as text.
    pub fn text(&self) -> String {
        take_message(ffi!(LLVMPrintModuleToString(self.0)))
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self(ffi!(LLVMCloneModule(self.0)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        ffi!(LLVMDisposeModule(self.0));
    }
}
