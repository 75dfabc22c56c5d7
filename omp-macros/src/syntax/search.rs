//! Looking through syntax, without regard to scopes.
//!
//! All searches share one visitor, since each type of visitor compiles all of `syn::visit` anew.

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, Macro, Pat, Stmt, Type};

/// A piece of syntax that a search shows.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Attribute(&'a Attribute),
    Block(&'a Block),
    Expr(&'a Expr),
    Item(&'a Item),
    /// A call of a macro. The search does not go into its tokens.
    Macro(&'a Macro),
    Pat(&'a Pat),
    Stmt(&'a Stmt),
    Type(&'a Type),
}

struct Search<'l, 'a>(&'l mut dyn FnMut(Node<'a>) -> bool);

macro_rules! nodes {
    ($($kind:ident $visit:ident),*) => {
        $(impl<'a> From<&'a $kind> for Node<'a> {
            fn from(node: &'a $kind) -> Self {
                Self::$kind(node)
            }
        })*

        impl<'a> Visit<'a> for Search<'_, 'a> {
            $(fn $visit(&mut self, node: &'a $kind) {
                if self.0(node.into()) {
                    visit::$visit(self, node);
                }
            })*
        }

        impl<'a> Search<'_, 'a> {
            fn start(&mut self, root: Node<'a>) {
                match root {
                    $(Node::$kind(node) => self.$visit(node),)*
                }
            }
        }
    };
}

nodes! {
    Attribute visit_attribute, Block visit_block, Expr visit_expr, Item visit_item,
    Macro visit_macro, Pat visit_pat, Stmt visit_stmt, Type visit_type
}

/// Shows `root` to `enters`, and then, in order, the parts of each node for which that gives `true`.
pub fn search<'a>(root: impl Into<Node<'a>>, mut enters: impl FnMut(Node<'a>) -> bool) {
    Search(&mut enters).start(root.into());
}

/// `root` and all the nodes in it, each before its parts.
pub fn nodes<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut nodes = Vec::new();
    search(root, |node| {
        nodes.push(node);
        true
    });
    nodes.into_iter()
}

/// The expressions among those.
pub fn expressions<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Expr> {
    nodes(root).filter_map(|node| if let Node::Expr(expr) = node { Some(expr) } else { None })
}
