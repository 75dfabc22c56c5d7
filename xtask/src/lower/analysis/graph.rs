//! Which symbols mention which.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::names;
use crate::llvm::{Module, Value};

/// One mention of a symbol.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The function or variable that mentions it.
    pub from: Value,
    /// The symbol.
    pub to: Value,
    /// The instruction in `from`, if that is a function.
    pub instruction: Option<Value>,
}

impl Edge {
    /// Whether the mention is a direct call.
    pub fn is_call(&self) -> bool {
        self.instruction.and_then(Value::callee) == Some(self.to)
    }

    /// Whether it takes the address of a `Display::fmt` or its like, as the values of a message do.
    pub fn names_a_formatter(&self) -> bool {
        self.to.is_function() && !self.is_call() && {
            let path = names::path_of(self.to);
            names::formats(&path) && path.ends_with("::fmt")
        }
    }
}

/// The mentions in a module, at the time that it was made.
pub struct Graph(HashMap<Value, Vec<Edge>>);

/// The symbols that some roots lead to.
#[derive(Default)]
pub struct Reach {
    /// All of them, nearest first.
    pub symbols: Vec<Value>,
    arrivals: HashMap<Value, Option<Edge>>,
}

/// The instructions and symbols that use `value`, directly or inside a constant.
pub fn mentions(value: Value) -> Vec<Edge> {
    let (mut edges, mut users) = (Vec::new(), value.users());
    while let Some(user) = users.pop() {
        if user.is_instruction() {
            edges.push(Edge { from: user.function(), to: value, instruction: Some(user) });
        } else if user.is_symbol() {
            edges.push(Edge { from: user, to: value, instruction: None });
        } else {
            users.extend(user.users());
        }
    }
    edges
}

/// Whether something other than a direct call mentions `function`.
pub fn has_address_taken(function: Value) -> bool {
    let is_passed =
        |edge: &Edge| edge.instruction.is_some_and(|it| it.arguments().contains(&function));
    mentions(function).iter().any(|edge| !edge.is_call() || is_passed(edge))
}

/// The calls through a pointer in `module`.
pub fn pointer_calls(module: &Module) -> Vec<Value> {
    let is_pointer = |callee: Value| !callee.is_function() && !callee.is_assembly();
    Vec::from_iter(module.instructions().filter(|it| it.callee().is_some_and(is_pointer)))
}

/// Each of those, with the functions that could answer it.
pub fn pointer_calls_with_answers(module: &Module) -> Vec<(Value, Vec<Value>)> {
    let (calls, mut pointed_at) = (pointer_calls(module), module.functions());
    pointed_at.retain(|&function| !calls.is_empty() && has_address_taken(function));
    let answers = |call: Value| {
        let fits = |function: &&Value| function.content_type() == call.called_type();
        (call, Vec::from_iter(pointed_at.iter().filter(fits).copied()))
    };
    Vec::from_iter(calls.into_iter().map(answers))
}

/// `roots`, and all that any number of steps to the `next` ones lead to.
pub fn closure<T: Copy + Eq + Hash, Next: IntoIterator<Item = T>>(
    roots: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> Next,
) -> HashSet<T> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(roots));
    while let Some(item) = pending.pop() {
        if found.insert(item) {
            pending.extend(next(item));
        }
    }
    found
}

/// The functions that call one of `functions`, however indirectly, and those themselves.
pub fn with_callers(functions: impl IntoIterator<Item = Value>) -> HashSet<Value> {
    closure(functions, |function| function.calls().into_iter().map(Value::function))
}

impl Graph {
    /// The graph of `module`.
    pub fn of(module: &Module) -> Self {
        Self::with(module.symbols().into_iter().flat_map(mentions))
    }

    /// The calls alone. One through a pointer leads to each function that could answer it.
    pub fn of_calls(module: &Module) -> Self {
        let direct = module.definitions().into_iter().flat_map(mentions).filter(Edge::is_call);
        let indirect =
            pointer_calls_with_answers(module).into_iter().flat_map(|(call, answers)| {
                let edge = move |to| Edge { from: call.function(), to, instruction: Some(call) };
                answers.into_iter().map(edge)
            });
        Self::with(direct.chain(indirect))
    }

    fn with(all: impl Iterator<Item = Edge>) -> Self {
        let mut edges = HashMap::<_, Vec<_>>::new();
        all.for_each(|edge| edges.entry(edge.from).or_default().push(edge));
        Self(edges)
    }

    /// What `symbol` mentions.
    pub fn edges(&self, symbol: Value) -> &[Edge] {
        self.0.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// What `roots` lead to, along the edges that `follow` accepts.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = Value>,
        mut follow: impl FnMut(&Edge) -> bool,
    ) -> Reach {
        let mut reach = Reach::default();
        roots.into_iter().for_each(|root| reach.add(root, None));
        let mut visited = 0;
        while let Some(&symbol) = reach.symbols.get(visited) {
            for edge in self.edges(symbol) {
                if !reach.contains(edge.to) && follow(edge) {
                    reach.add(edge.to, Some(*edge));
                }
            }
            visited += 1;
        }
        reach
    }

    /// The symbols that lead to one of `goals`, and those themselves.
    pub fn leading_to(&self, goals: &[Value]) -> HashSet<Value> {
        let reversed = |it: &Edge| Edge { from: it.to, to: it.from, ..*it };
        let back = Self::with(self.0.values().flatten().map(reversed));
        closure(goals.iter().copied(), |symbol| back.edges(symbol).iter().map(|it| it.to))
    }

    /// The most that a path from `root` costs, along the edges that have a `cost`. A path that meets itself ends.
    pub fn longest_path(&self, root: Value, cost: impl Fn(&Edge) -> Option<u64>) -> u64 {
        self.longest_from(root, &cost, &mut HashMap::new())
    }

    fn longest_from(
        &self,
        symbol: Value,
        cost: &impl Fn(&Edge) -> Option<u64>,
        known: &mut HashMap<Value, u64>,
    ) -> u64 {
        if let Some(&length) = known.get(&symbol) {
            return length;
        }
        known.insert(symbol, 0);
        let along = |edge: &Edge| Some(cost(edge)? + self.longest_from(edge.to, cost, known));
        let length = self.edges(symbol).iter().filter_map(along).max().unwrap_or(0);
        known.insert(symbol, length);
        length
    }

    /// Whether `symbol` leads back to itself, along the edges that `follow` accepts.
    pub fn is_on_cycle(&self, symbol: Value, follow: impl Fn(&Edge) -> bool) -> bool {
        let next = self.edges(symbol).iter().filter(|edge| follow(edge)).map(|edge| edge.to);
        self.reach(next, &follow).contains(symbol)
    }
}

impl Reach {
    fn add(&mut self, symbol: Value, arrival: Option<Edge>) {
        if self.arrivals.insert(symbol, arrival).is_none() {
            self.symbols.push(symbol);
        }
    }

    /// Whether `symbol` was reached.
    pub fn contains(&self, symbol: Value) -> bool {
        self.arrivals.contains_key(&symbol)
    }

    /// A shortest way from a root to `symbol`.
    pub fn path(&self, symbol: Value) -> Vec<Edge> {
        let arrival = |symbol| self.arrivals.get(&symbol).copied().flatten();
        let mut path: Vec<_> =
            std::iter::successors(arrival(symbol), |edge| arrival(edge.from)).collect();
        path.reverse();
        path
    }
}
