//! The steps that a plan is made of.

use proc_macro2::TokenStream;
use syn::{Block, LitInt, Stmt};

use super::fusion::Fusion;
use super::kernel::Kernel;
use crate::syntax::chain::Place;

/// One statement of a block, or one that a pass has added.
pub struct Step {
    pub action: Action,
    /// What it uses of the variables from before it, at any depth.
    pub uses: Vec<Use>,
    /// The statement as the user wrote it.
    pub source: TokenStream,
}

pub enum Action {
    /// A statement without kernels.
    Host(Stmt),
    Kernel(Box<Kernel>),
    /// Adjacent kernels that may run as one.
    Fused(Box<Fusion>),
    /// A host loop, a branch or a block that has kernels inside. In the statement, a
    /// [`placeholder`] stands for each of the blocks.
    Nested {
        statement: Stmt,
        blocks: Vec<Vec<Step>>,
    },
    /// Keeps an array on the device for the steps that follow.
    Hold(Hold),
    /// Ends the hold with this number before its block does.
    Release(usize),
}

/// An array that stays on the device from one kernel to the next.
pub struct Hold {
    /// Tells it from the function's other holds.
    pub number: usize,
    /// The root's position in the scope.
    pub variable: usize,
    pub place: Place,
    pub is_written: bool,
}

/// A use of a variable, or of a field of one.
#[derive(Clone)]
pub struct Use {
    /// The root's position in the scope.
    pub variable: usize,
    pub place: Place,
    pub kind: UseKind,
    /// Whether it is in a host loop of its step.
    pub repeats: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum UseKind {
    /// By a kernel, as an array.
    Kernel {
        writes: bool,
    },
    /// Of an element or of the length, which a hold can serve.
    Host {
        writes: bool,
    },
    Other,
}

impl Step {
    /// A step that no statement stands for.
    pub fn added(action: Action) -> Self {
        Self { action, uses: Vec::new(), source: TokenStream::new() }
    }
}

/// The kernels that the user wrote in `steps`, at every depth.
pub fn kernels(steps: &[Step]) -> Vec<&Kernel> {
    let own = steps.iter().flat_map(|step| match &step.action {
        Action::Kernel(kernel) => vec![&**kernel],
        Action::Fused(fusion) => kernels(&fusion.parts),
        Action::Nested { blocks, .. } => blocks.iter().flat_map(|block| kernels(block)).collect(),
        _ => Vec::new(),
    });
    own.collect()
}

/// The statement that stands for the block with this number.
pub fn placeholder(number: usize) -> Stmt {
    syn::parse_quote!(__omp_block! { #number })
}

/// The number of `block`, if a [`placeholder`] stands for its statements.
pub fn block_number(block: &Block) -> Option<usize> {
    let [Stmt::Macro(syn::StmtMacro { mac, .. })] = &block.stmts[..] else { return None };
    let number = mac.parse_body::<LitInt>().ok().filter(|_| mac.path.is_ident("__omp_block"));
    number?.base10_parse().ok()
}
