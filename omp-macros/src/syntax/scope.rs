//! The variables that are in scope.

use std::rc::Rc;

use syn::{Expr, Ident, Pat};

use super::search::{Node, search};

/// What the syntax tells of a variable.
#[derive(Clone, Default)]
pub enum Role {
    #[default]
    Plain,
    /// A slice parameter, which the function has replaced by a reference to its hold.
    Held,
    /// Another parameter of type `&mut T`.
    Reference,
    /// An immutable `let`, whose value was this in the scope just before it.
    Defined(Rc<Expr>, usize),
    /// The same, as one name of a tuple's or an array's pattern.
    Part(Rc<Expr>, usize),
    /// A loop's counter: its number among the loop's sources.
    Counter(usize),
    /// What a loop takes from that source with `iter_mut` or `chunks_mut`.
    Item(usize),
    /// A `#[shared]` variable.
    Shared,
}

/// The `let` or the `for` that binds a variable.
pub struct Declaration {
    pub pattern: Pat,
    /// The value, or what the loop runs over.
    pub value: Expr,
    /// How many variables were in scope there.
    pub limit: usize,
    pub is_loop: bool,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Ident,
    pub role: Role,
    /// Whether the syntax shows that it can be written, or written through.
    pub mutable: bool,
    /// Whether it is a `&mut` array whose elements might have methods that write them.
    pub has_objects: bool,
    /// Whether it was given an array written out in brackets.
    pub is_array: bool,
    /// Whether it is a parameter of a primitive integer type.
    pub is_integer: bool,
    pub declaration: Option<Rc<Declaration>>,
}

impl Variable {
    /// Whether the syntax shows that it is a `&mut`.
    pub fn is_mutable_reference(&self) -> bool {
        self.mutable
            && matches!(self.role, Role::Held | Role::Reference | Role::Item(_) | Role::Defined(..))
    }
}

/// The variables, oldest first. A variable's position identifies it while it is in scope.
#[derive(Clone, Default)]
pub struct Scope(pub Vec<Variable>);

impl Scope {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The position of `name` among the first `limit` variables.
    pub fn find_before(&self, name: &Ident, limit: usize) -> Option<usize> {
        self.0[..limit].iter().rposition(|variable| variable.name == *name)
    }

    pub fn find(&self, name: &Ident) -> Option<usize> {
        self.find_before(name, self.len())
    }

    pub fn get(&self, name: &Ident) -> Option<&Variable> {
        self.find(name).map(|position| &self.0[position])
    }

    pub fn push(&mut self, name: &Ident, role: Role, mutable: bool) {
        self.0.push(Variable {
            name: name.clone(),
            role,
            mutable,
            has_objects: false,
            is_array: false,
            is_integer: false,
            declaration: None,
        });
    }

    /// The scope as it was when it had `limit` variables.
    pub fn before(&self, limit: usize) -> Self {
        Self(self.0[..limit].to_vec())
    }

    /// Notes that `pattern` has just bound the variables from `limit` on.
    pub fn note_declaration(&mut self, limit: usize, pattern: &Pat, value: Expr, is_loop: bool) {
        let declaration = Rc::new(Declaration { pattern: pattern.clone(), value, limit, is_loop });
        for variable in &mut self.0[limit..] {
            variable.declaration = Some(declaration.clone());
        }
    }

    /// Adds the variables of `pattern`. If it can fail to match, a capital marks a constant, unless
    /// a variable has that name.
    pub fn declare(&mut self, pattern: &Pat, refutable: bool) {
        search(pattern, |node| {
            if let Node::Pat(Pat::Ident(pattern)) = node {
                let is_capital = pattern.ident.to_string().starts_with(char::is_uppercase);
                if !(refutable && is_capital) || self.find(&pattern.ident).is_some() {
                    self.push(&pattern.ident, Role::Plain, pattern.mutability.is_some());
                }
            }
            !matches!(node, Node::Type(_))
        });
    }
}

/// The name that `pattern` binds by value, if that is all it does.
pub fn simple(pattern: &Pat) -> Option<&syn::PatIdent> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name),
        Pat::Type(typed) => simple(&typed.pat),
        Pat::Paren(paren) => simple(&paren.pat),
        _ => None,
    }
}
