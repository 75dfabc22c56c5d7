//! The function that the driver launches.

use crate::lower::analysis::kernel::KernelInfo;
use std::mem::offset_of;

use omp_device::abi::{self, Header};

use crate::llvm::{Block, Builder, Convention, Module, Opcode, Place, Type, Value};

/// A kernel's entry. Its one parameter is the kernel's value, or a pointer to a large one.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The function.
    pub function: Value,
}

impl Entry {
    /// Adds the entry of `kernel`, which calls `body`.
    pub fn add(module: &Module, kernel: &KernelInfo, body: Value) -> Self {
        let context = module.context();
        let signature = context.void().function(&[context.pointer()]);
        let function = module.add_function(&kernel.entry_name(), signature);
        function.set_convention(Convention::LLVMPTXKernelCallConv);
        function.mark("nounwind");
        function.add_text_attribute(
            Place::Whole,
            "nvvm.maxntid",
            &kernel.max_threads().to_string(),
        );

        let (parameter, size) = (Place::Parameter(0), u64::from(kernel.facts.size));
        function.add_attribute(parameter, "align", kernel.facts.align.into());
        function.add_attribute(parameter, "noalias", 0);
        function.add_attribute(parameter, "readonly", 0);
        if size <= abi::MAX_PARAMETER_BYTES as u64 {
            function.add_type_attribute(parameter, "byval", context.int(8).array(size));
            // Its address can then be taken without a copy in each thread's local memory.
            function.add_text_attribute(parameter, "nvvm.grid_constant", "");
        } else {
            function.add_attribute(parameter, "dereferenceable", size);
        }

        let entry = Self { function };
        let builder = Builder::at_end(Block::append(function));
        builder.call(body, &[entry.parameter()]);
        builder.leave(None);
        body.force_inline();
        entry
    }

    /// The address of the kernel's value.
    pub fn parameter(&self) -> Value {
        self.function.parameters()[0]
    }

    fn header_field(&self, builder: &Builder, ty: Type, offset: usize) -> Value {
        let context = self.function.context();
        let offset = context.int(64).constant(offset as u64);
        builder.load(ty, builder.offset(context.int(8), self.parameter(), offset))
    }

    /// Reads [`Header::control`].
    pub fn control(&self, builder: &Builder) -> Value {
        self.header_field(builder, self.function.context().pointer(), offset_of!(Header, control))
    }

    /// Reads one `part` of [`Header::stack_bytes`], as 64 bits.
    pub fn stack_bytes(&self, builder: &Builder, part: usize) -> Value {
        let (context, offset) = (self.function.context(), offset_of!(Header, stack_bytes));
        let bytes = self.header_field(builder, context.int(32), offset + part * size_of::<u32>());
        builder.cast(Opcode::LLVMZExt, bytes, context.int(64))
    }
}
