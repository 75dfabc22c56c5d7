//! Reading debug information: source lines, and the way to the descriptions of types.

use std::path::PathBuf;

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMMetadataKind::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{Context, DebugType, Value, library, text};

/// A line of source that an instruction came from.
pub struct Frame {
    /// The file, as rustc was told it.
    pub file: PathBuf,
    /// The line, or 0.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
    /// The name of the enclosing function.
    pub function: String,
}

#[derive(Clone, Copy)]
pub(super) struct Node(pub LLVMMetadataRef, Context);

impl Node {
    fn new(node: LLVMMetadataRef, context: Context) -> Option<Self> {
        (!node.is_null()).then_some(Self(node, context))
    }

    pub fn value(self) -> Value {
        Value(ffi!(LLVMMetadataAsValue(self.1.0, self.0)))
    }

    pub fn is(self, kind: LLVMMetadataKind) -> bool {
        library::metadata_kind(self.0) == kind as u32
    }

    /// The operands that are present, from number `first` on.
    pub fn operands(self, first: usize) -> impl Iterator<Item = Self> {
        let present = self.value().operands().skip(first).filter(|operand| !operand.0.is_null());
        present.map(move |operand| Self(ffi!(LLVMValueAsMetadata(operand.0)), self.1))
    }

    /// The items of the tuples among the operands.
    pub fn listed(self) -> impl Iterator<Item = Self> {
        let tuples = self.operands(0).filter(|node| node.is(LLVMMDTupleMetadataKind));
        tuples.flat_map(|tuple| tuple.operands(0))
    }

    pub fn as_type(self) -> Option<DebugType> {
        let kinds = [
            LLVMDIBasicTypeMetadataKind,
            LLVMDIDerivedTypeMetadataKind,
            LLVMDICompositeTypeMetadataKind,
        ];
        kinds.into_iter().any(|kind| self.is(kind)).then_some(DebugType(self))
    }

    /// The operand with this number, if it is present.
    pub fn operand(self, number: usize) -> Option<Self> {
        let operand = self.value().operands().nth(number).filter(|operand| !operand.0.is_null())?;
        Some(Self(ffi!(LLVMValueAsMetadata(operand.0)), self.1))
    }

    /// The text, if this is a string.
    pub fn text(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMGetMDString(self.value().0, &mut len));
        text(start, len as usize)
    }

    /// The first type argument of a generic function or type.
    pub fn type_argument(self) -> Option<DebugType> {
        let is_parameter = |node: &Self| node.is(LLVMDITemplateTypeParameterMetadataKind);
        self.listed().find(is_parameter)?.operands(0).find_map(Self::as_type)
    }

    /// The name of the function that this scope is in. A scope starts with its file, its parent
    /// and its name.
    fn function_name(self) -> String {
        if !self.is(LLVMDISubprogramMetadataKind) {
            return self.operands(1).next().map(Self::function_name).unwrap_or_default();
        }
        self.operand(2).map(Self::text).unwrap_or_default()
    }

    fn file(self) -> PathBuf {
        let Some(file) = Self::new(ffi!(LLVMDIScopeGetFile(self.0)), self.1) else {
            return PathBuf::new();
        };
        let (mut folder_len, mut name_len) = (0, 0);
        let folder = ffi!(LLVMDIFileGetDirectory(file.0, &mut folder_len));
        let name = ffi!(LLVMDIFileGetFilename(file.0, &mut name_len));
        PathBuf::from(text(folder, folder_len as usize)).join(text(name, name_len as usize))
    }
}

impl Value {
    /// Where an instruction came from: a frame for each call that was inlined, outermost first.
    pub fn frames(self) -> Vec<Frame> {
        let context = self.context();
        let innermost = Node::new(ffi!(LLVMInstructionGetDebugLoc(self.0)), context);
        let caller = |at: &Node| Node::new(ffi!(LLVMDILocationGetInlinedAt(at.0)), context);
        let frame = |at: Node| {
            let scope = Node(ffi!(LLVMDILocationGetScope(at.0)), context);
            Frame {
                file: scope.file(),
                line: ffi!(LLVMDILocationGetLine(at.0)),
                column: ffi!(LLVMDILocationGetColumn(at.0)),
                function: scope.function_name(),
            }
        };
        let mut frames: Vec<_> = std::iter::successors(innermost, caller).map(frame).collect();
        frames.reverse();
        frames
    }

    fn subprogram(self) -> Option<Node> {
        Node::new(ffi!(LLVMGetSubprogram(self.0)), self.context())
    }

    /// The file that defines a function.
    pub fn source_file(self) -> Option<PathBuf> {
        self.subprogram().map(Node::file)
    }

    /// The first type argument of a generic function.
    pub fn type_argument(self) -> Option<DebugType> {
        self.subprogram()?.type_argument()
    }

    /// The type that the source gives a global variable.
    pub fn described_type(self) -> Option<DebugType> {
        let mut count = 0;
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let entry =
            |at| Node(ffi!(LLVMValueMetadataEntriesGetMetadata(entries, at)), self.context());
        let nodes = Vec::from_iter((0..count as u32).map(entry));
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        let is_variable = |node: &Node| node.is(LLVMDIGlobalVariableExpressionMetadataKind);
        // A variable starts with its scope.
        nodes.into_iter().find(is_variable)?.operand(0)?.operands(1).find_map(Node::as_type)
    }
}
