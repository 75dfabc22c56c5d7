//! Reading debug information: source lines, and the fields of types.

use std::path::PathBuf;

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMMetadataKind::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{Context, Value, library, text};

const POINTER_TAG: u16 = 0x0f;
const MEMBER_TAG: u16 = 0x0d;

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
struct Node(LLVMMetadataRef, Context);

impl Node {
    fn new(node: LLVMMetadataRef, context: Context) -> Option<Self> {
        (!node.is_null()).then_some(Self(node, context))
    }

    fn value(self) -> Value {
        Value(ffi!(LLVMMetadataAsValue(self.1.0, self.0)))
    }

    fn is(self, kind: LLVMMetadataKind) -> bool {
        library::metadata_kind(self.0) == kind as u32
    }

    /// The operands that are present, from number `first` on.
    fn operands(self, first: usize) -> impl Iterator<Item = Self> {
        let present = self.value().operands().skip(first).filter(|operand| !operand.0.is_null());
        present.map(move |operand| Self(ffi!(LLVMValueAsMetadata(operand.0)), self.1))
    }

    /// The items of the tuples among the operands.
    fn listed(self) -> impl Iterator<Item = Self> {
        let tuples = self.operands(0).filter(|node| node.is(LLVMMDTupleMetadataKind));
        tuples.flat_map(|tuple| tuple.operands(0))
    }

    fn as_type(self) -> Option<DebugType> {
        (self.is(LLVMDIDerivedTypeMetadataKind) || self.is(LLVMDICompositeTypeMetadataKind))
            .then_some(DebugType(self))
    }

    /// The name of the function that this scope is in. A scope starts with its file, its parent
    /// and its name.
    fn function_name(self) -> String {
        if !self.is(LLVMDISubprogramMetadataKind) {
            return self.operands(1).next().map(Self::function_name).unwrap_or_default();
        }
        let mut len = 0;
        let start =
            self.operands(2).next().map(|name| ffi!(LLVMGetMDString(name.value().0, &mut len)));
        start.map(|start| text(start, len as usize)).unwrap_or_default()
    }

    fn file(self) -> PathBuf {
        let Some(file) = Self::new(ffi!(LLVMDIScopeGetFile(self.0)), self.1) else {
            return PathBuf::new();
        };
        let part = |read: unsafe extern "C" fn(_, _) -> _| {
            let mut len = 0;
            let start = ffi!(read(file.0, &raw mut len));
            text(start, len as usize)
        };
        PathBuf::from(part(LLVMDIFileGetDirectory)).join(part(LLVMDIFileGetFilename))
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
        let is_parameter = |node: &Node| node.is(LLVMDITemplateTypeParameterMetadataKind);
        self.subprogram()?.listed().find(is_parameter)?.operands(0).find_map(Node::as_type)
    }
}

/// The description of a compound type, a pointer or a field.
#[derive(Clone, Copy)]
pub struct DebugType(Node);

impl DebugType {
    /// Its name; arrays have none.
    pub fn name(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMDITypeGetName(self.0.0, &mut len));
        text(start, len)
    }

    /// Whether it is a field or a variant.
    pub fn is_field(self) -> bool {
        ffi!(LLVMGetDINodeTag(self.0.0)) == MEMBER_TAG
    }

    /// Whether it is an address. A function item is described as a pointer of no size.
    pub fn is_pointer(self) -> bool {
        ffi!(LLVMGetDINodeTag(self.0.0) == POINTER_TAG && LLVMDITypeGetSizeInBits(self.0.0) > 0)
    }

    /// What it holds directly: a field's type, an array's element, or fields and variants.
    pub fn parts(self) -> Vec<Self> {
        if ffi!(LLVMGetDINodeTag(self.0.0)) == POINTER_TAG {
            return Vec::new();
        }
        let members: Vec<_> = self.0.listed().filter_map(Node::as_type).collect();
        if members.is_empty() {
            // The first three operands are the file, the parent and the name.
            return self.0.operands(3).find_map(Node::as_type).into_iter().collect();
        }
        members
    }
}
