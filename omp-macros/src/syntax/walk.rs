//! A walk over code that knows what is in scope, and reports each mention of a variable.

use std::rc::Rc;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Lifetime, Local, Macro, Pat, Stmt, parse_quote_spanned};

use super::attributes::find_attribute;
use super::chain::{Chain, Place, Projection};
use super::expr::{bare, is_compound, is_on_atomic};
use super::macros;
use super::names::own;
use super::scope::{Role, Scope, simple};

/// What is done with a chain.
#[derive(Clone, PartialEq)]
pub enum Access {
    Read,
    Borrow,
    BorrowMut,
    Assign,
    /// `+=` and its kin.
    Update,
    /// A method's name, and whether its result is dropped.
    Method(String, bool),
    /// It is the argument of `atomic!`.
    Atomic,
    /// It is a word in a macro that cannot be read, so it cannot be rewritten.
    Opaque,
}

#[derive(Clone)]
pub struct Mention {
    pub chain: Chain,
    /// The root's position in the scope.
    pub variable: usize,
    pub access: Access,
}

impl Mention {
    /// Whether it calls one of `methods` on the place itself.
    pub fn calls(&self, methods: &[&str]) -> bool {
        matches!(&self.access, Access::Method(name, _) if methods.contains(&name.as_str()))
            && self.chain.projections().is_empty()
    }

    /// Whether the syntax shows that it writes, whatever the types are.
    pub fn assigns(&self) -> bool {
        matches!(&self.access, Access::Assign | Access::Update | Access::BorrowMut)
            || matches!(&self.access, Access::Method(name, _) if name.ends_with("_mut"))
    }

    /// Whether it asks for the size of a slice or of an `ndarray` array.
    pub fn is_length(&self) -> bool {
        self.calls(&["len", "is_empty", "nrows", "ncols", "dim"])
    }
}

/// The hooks of a walk. Each default goes on into the code.
pub trait Walk: Sized {
    fn scope(&mut self) -> &mut Scope;

    /// Sees a mention, whose indices have been walked, and may give what replaces its chain. For
    /// [`Access::Atomic`], that replaces the whole call.
    fn mention(&mut self, mention: Mention) -> Option<Expr>;

    /// Whether `array.swap(i, j)` is to be walked as the loads and stores that it makes.
    fn swaps_elements(&self, _array: &Chain) -> bool {
        false
    }

    fn declare(&mut self, pattern: &Pat, refutable: bool) {
        self.scope().declare(pattern, refutable);
    }

    fn expr(&mut self, expr: &mut Expr) {
        walk_expr(self, expr, false);
    }

    fn block(&mut self, block: &mut Block) {
        scoped(self, |walk| {
            declare_items(walk, &block.stmts);
            block.stmts.iter_mut().for_each(|statement| walk.statement(statement));
        });
    }

    /// The body of a `for` loop. A jump in its header belongs to the loop around it.
    fn for_body(&mut self, _label: Option<Lifetime>, body: &mut Block) {
        self.block(body);
    }

    fn statement(&mut self, statement: &mut Stmt) {
        walk_statement(self, statement);
    }

    fn call(&mut self, call: &mut Macro) {
        walk_macro(self, call);
    }
}

/// The mentions in `expr`, which stands in `scope`, of variables from outside it.
pub fn mentions(expr: &Expr, scope: &Scope) -> Vec<Mention> {
    struct Mentions(Scope, Vec<Mention>);
    impl Walk for Mentions {
        fn scope(&mut self) -> &mut Scope {
            &mut self.0
        }

        fn mention(&mut self, mention: Mention) -> Option<Expr> {
            self.1.push(mention);
            None
        }
    }
    let mut found = Mentions(scope.clone(), Vec::new());
    found.expr(&mut expr.clone());
    found.1.into_iter().filter(|mention| mention.variable < scope.len()).collect()
}

pub fn scoped<W: Walk, R>(walk: &mut W, inside: impl FnOnce(&mut W) -> R) -> R {
    let len = walk.scope().len();
    let result = inside(walk);
    walk.scope().0.truncate(len);
    result
}

/// An item hides a variable of its name in all of its block.
pub fn declare_items<'a>(walk: &mut impl Walk, block: impl IntoIterator<Item = &'a Stmt>) {
    for statement in block {
        if let Stmt::Item(
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }),
        ) = statement
            && walk.scope().find(ident).is_some()
        {
            walk.scope().push(ident, Role::Plain, false);
        }
    }
}

pub fn walk_statement(walk: &mut impl Walk, statement: &mut Stmt) {
    match statement {
        Stmt::Local(local) => walk_local(walk, local),
        Stmt::Expr(expr @ Expr::MethodCall(_), Some(_)) => walk_expr(walk, expr, true),
        Stmt::Expr(expr, _) => walk.expr(expr),
        Stmt::Macro(call) => walk.call(&mut call.mac),
        Stmt::Item(_) => {}
    }
}

fn walk_local(walk: &mut impl Walk, local: &mut Local) {
    let value = local.init.as_ref().map(|init| (*init.expr).clone());
    let mut refutable = false;
    if let Some(init) = &mut local.init {
        walk.expr(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            refutable = true;
            walk.expr(otherwise);
        }
    }
    let scope = walk.scope();
    let limit = scope.len();
    match (simple(&local.pat), value.clone()) {
        (Some(name), _) if find_attribute(&local.attrs, "shared").is_some() => {
            scope.push(&name.ident, Role::Shared, true)
        }
        (Some(name), Some(value)) if name.mutability.is_none() && local.attrs.is_empty() => {
            let mutable =
                matches!(bare(&value), Expr::Reference(borrow) if borrow.mutability.is_some());
            scope.push(&name.ident, Role::Defined(Rc::new(value), scope.len()), mutable);
        }
        (Some(name), Some(value)) if matches!(bare(&value), Expr::Array(_) | Expr::Repeat(_)) => {
            scope.push(&name.ident, Role::Plain, name.mutability.is_some());
            scope.0.last_mut().expect("it was just pushed").is_array = true;
        }
        _ => walk.declare(&local.pat, refutable),
    }
    if let Some(value) = value.filter(|_| !refutable && local.attrs.is_empty()) {
        define_parts(walk.scope(), limit, &local.pat, &value);
        walk.scope().note_declaration(limit, &local.pat, value, false);
    }
}

/// Gives each name in `let (a, b) = (x, y)` its own value. The names are those from `limit` on.
fn define_parts(scope: &mut Scope, limit: usize, pattern: &Pat, value: &Expr) {
    let (patterns, values) = match (pattern, bare(value)) {
        (Pat::Type(typed), _) => return define_parts(scope, limit, &typed.pat, value),
        (Pat::Tuple(pattern), Expr::Tuple(value)) => (&pattern.elems, &value.elems),
        (Pat::Slice(pattern), Expr::Array(value)) => (&pattern.elems, &value.elems),
        _ => return,
    };
    for (pattern, value) in patterns.iter().zip(values).filter(|_| patterns.len() == values.len()) {
        let name = simple(pattern).filter(|name| name.mutability.is_none());
        match name.and_then(|name| scope.find(&name.ident)).filter(|&at| at >= limit) {
            Some(at) => scope.0[at].role = Role::Part(Rc::new(value.clone()), limit),
            None => define_parts(scope, limit, pattern, value),
        }
    }
}

/// Walks an expression that is used as `access` says.
pub fn walk_place(walk: &mut impl Walk, expr: &mut Expr, access: Access) {
    if let Some(replacement) = report(walk, expr, access.clone()) {
        *expr = replacement;
        return;
    }
    match expr {
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })
            if access == Access::Assign =>
        {
            elems.iter_mut().for_each(|part| walk_place(walk, part, Access::Assign));
        }
        _ => walk.expr(expr),
    }
}

/// Reports `expr` if it is a chain from a variable, and returns what it becomes.
fn report(walk: &mut impl Walk, expr: &Expr, access: Access) -> Option<Expr> {
    let mut chain = Chain::of(expr)?;
    let variable = walk.scope().find(&chain.place.root)?;
    for step in &mut chain.rest {
        if let Projection::Index(_, index) = step {
            walk.expr(index);
        }
    }
    let is_atomic = access == Access::Atomic;
    Some(walk.mention(Mention { chain: chain.clone(), variable, access }).unwrap_or_else(|| {
        let place = rebuild(expr, &chain);
        if is_atomic { syn::parse_quote!(::omp::atomic!(#place)) } else { place }
    }))
}

/// `original` with the indices of `chain`. It stays a chain, so that a later walk finds it too.
fn rebuild(original: &Expr, chain: &Chain) -> Expr {
    let mut indices = chain.rest.iter().rev().filter_map(|step| match step {
        Projection::Index(_, index) => Some(index),
        _ => None,
    });
    let mut whole = original.clone();
    let mut part = &mut whole;
    loop {
        part = match part {
            Expr::Index(element) => {
                element.index.clone_from(indices.next().expect("the chain has each index"));
                &mut element.expr
            }
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => inner,
            _ => return whole,
        };
    }
}

pub fn walk_expr<W: Walk>(walk: &mut W, expr: &mut Expr, is_statement: bool) {
    if let Some(replacement) = report(walk, expr, Access::Read) {
        *expr = replacement;
        return;
    }
    match expr {
        Expr::Assign(assign) => {
            walk.expr(&mut assign.right);
            walk_place(walk, &mut assign.left, Access::Assign);
        }
        Expr::Binary(update) if is_compound(&update.op) => {
            walk.expr(&mut update.right);
            walk_place(walk, &mut update.left, Access::Update);
        }
        Expr::Reference(borrow) => {
            let access =
                if borrow.mutability.is_some() { Access::BorrowMut } else { Access::Borrow };
            walk_place(walk, &mut borrow.expr, access);
        }
        Expr::MethodCall(call) if is_on_atomic(call) => {
            walk_place(walk, &mut call.receiver, Access::Borrow);
            call.args.iter_mut().for_each(|argument| walk.expr(argument));
        }
        Expr::MethodCall(call)
            if call.method == "swap"
                && call.args.len() == 2
                && Chain::of(&call.receiver).is_some_and(|array| {
                    array.projections().is_empty() && walk.swaps_elements(&array)
                }) =>
        {
            *expr = swap(&call.receiver, &call.args[0], &call.args[1]);
            walk.expr(expr);
        }
        Expr::MethodCall(call) => {
            walk_place(
                walk,
                &mut call.receiver,
                Access::Method(call.method.to_string(), is_statement),
            );
            call.args.iter_mut().for_each(|argument| walk.expr(argument));
        }
        Expr::Macro(call) => {
            let place =
                (macros::name(&call.mac) == "atomic").then(|| call.mac.parse_body().ok()).flatten();
            match place.and_then(|place| report(walk, &place, Access::Atomic)) {
                Some(replacement) => *expr = replacement,
                None => walk.call(&mut call.mac),
            }
        }
        Expr::Struct(literal) => {
            for field in &mut literal.fields {
                walk.expr(&mut field.expr);
                if !matches!(field.expr, Expr::Path(_)) {
                    field.colon_token.get_or_insert_default();
                }
            }
            literal.rest.iter_mut().for_each(|rest| walk.expr(rest));
        }
        Expr::Closure(closure) => scoped(walk, |walk| {
            closure.inputs.iter().for_each(|input| walk.declare(input, false));
            walk.expr(&mut closure.body);
        }),
        Expr::ForLoop(for_loop) => {
            let (range, limit) = ((*for_loop.expr).clone(), walk.scope().len());
            walk.expr(&mut for_loop.expr);
            scoped(walk, |walk| {
                walk.declare(&for_loop.pat, false);
                walk.scope().note_declaration(limit, &for_loop.pat, range, true);
                walk.for_body(
                    for_loop.label.as_ref().map(|label| label.name.clone()),
                    &mut for_loop.body,
                );
            });
        }
        Expr::Let(binding) => {
            walk.expr(&mut binding.expr);
            walk.declare(&binding.pat, true);
        }
        Expr::If(branch) => {
            scoped(walk, |walk| {
                walk.expr(&mut branch.cond);
                walk.block(&mut branch.then_branch);
            });
            branch.else_branch.iter_mut().for_each(|(_, otherwise)| walk.expr(otherwise));
        }
        Expr::While(_) => scoped(walk, |walk| walk_parts(walk, expr)),
        _ => walk_parts(walk, expr),
    }
}

/// What `array.swap(i, j)` means.
fn swap(array: &Expr, i: &Expr, j: &Expr) -> Expr {
    let [first, second, a, b] = ["first", "second", "a", "b"].map(own);
    parse_quote_spanned!(array.span()=> {
        let #first = #i;
        let #second = #j;
        let (#a, #b) = (#array[#first], #array[#second]);
        #array[#first] = #b;
        #array[#second] = #a;
    })
}

pub fn walk_macro(walk: &mut impl Walk, call: &mut Macro) {
    let known = macros::is_known(call);
    let Some(mut arguments) = macros::arguments(call) else {
        return walk_words(walk, macros::names_in(call.tokens.clone()));
    };
    let mut changed = false;
    for argument in &mut arguments {
        let words = macros::names_in(argument.to_token_stream());
        // A field of `self` has to be captured on its own, so there the guess is worth making.
        let readable = known
            || (words.iter().any(|word| word == "self") && !matches!(argument, Expr::Path(_)));
        match argument {
            Expr::Assign(named) if known => walk.expr(&mut named.right),
            _ if readable && !matches!(argument, Expr::Lit(_)) => walk.expr(argument),
            _ => walk_words(walk, words),
        }
        changed |= readable;
    }
    if changed {
        call.tokens = arguments.into_token_stream();
    }
}

fn walk_words(walk: &mut impl Walk, words: Vec<Ident>) {
    for root in words {
        if let Some(variable) = walk.scope().find(&root) {
            let chain = Chain { place: Place { root, fields: Vec::new() }, rest: Vec::new() };
            walk.mention(Mention { chain, variable, access: Access::Opaque });
        }
    }
}

fn walk_parts(walk: &mut impl Walk, expr: &mut Expr) {
    let mut hand_back = |part: Part<'_>| match part {
        Part::Expr(expr) => walk.expr(expr),
        Part::Block(block) => walk.block(block),
        Part::Arm(arm) => scoped(walk, |walk| {
            walk.declare(&arm.pat, true);
            arm.guard.iter_mut().for_each(|(_, guard)| walk.expr(guard));
            walk.expr(&mut arm.body);
        }),
    };
    visit_mut::visit_expr_mut(&mut Parts(&mut hand_back), expr);
}

enum Part<'a> {
    Expr(&'a mut Expr),
    Block(&'a mut Block),
    Arm(&'a mut syn::Arm),
}

/// Finds the parts of an expression. It is not generic, so that all walks share one copy of syn's code.
struct Parts<'a>(&'a mut dyn FnMut(Part<'_>));

impl VisitMut for Parts<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.0(Part::Expr(expr));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.0(Part::Block(block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.0(Part::Arm(arm));
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}
