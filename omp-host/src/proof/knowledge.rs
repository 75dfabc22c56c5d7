//! What is known of the nodes so far: their forms, the variables in those, and each context's facts.

use std::rc::Rc;

use omp_device::abi::{Node, NodeId, Op, ROOT};
use smallvec::SmallVec;

use super::elimination;
use super::form::{self, Form, Range, Variable, limits};

/// Beyond this size a form is given up, which leaves room for sums and differences of ranges.
const LARGEST: u128 = 1 << 100;

/// What holds in a context.
#[derive(Clone, Default)]
pub(super) struct Facts {
    /// Narrower ranges for some variables. Of two for one variable, the later is the narrower.
    ranges: SmallVec<[(Variable, Range); 4]>,
    /// Forms of several variables that are not negative.
    relations: Vec<Form>,
}

/// What holds of a variable wherever it has a value.
struct Definition {
    range: Range,
    /// Forms of it and of earlier variables that are not negative.
    relations: Vec<Form>,
}

pub(super) struct Knowledge<'a> {
    pub nodes: &'a [Node],
    is_thorough: bool,
    variables: Vec<Definition>,
    /// For each number so far, a form that equals it in its low bits.
    forms: Vec<Form>,
    /// For each context so far, its facts; or `None` if it is never reached.
    contexts: Vec<Option<Rc<Facts>>>,
}

impl<'a> Knowledge<'a> {
    pub fn new(nodes: &'a [Node], is_thorough: bool) -> Self {
        let (forms, mut contexts) = (Vec::with_capacity(nodes.len()), vec![None; nodes.len()]);
        contexts[ROOT as usize] = Some(Rc::default());
        Self { nodes, is_thorough, variables: Vec::new(), forms, contexts }
    }

    /// Notes what the next node is. A number of which nothing is known becomes a new variable.
    pub fn push(&mut self, number: Option<Form>, facts: Option<Rc<Facts>>) {
        let Node { op, bits, .. } = self.nodes[self.forms.len()];
        if op == Op::Given {
            self.contexts[self.forms.len()] = facts;
        }
        let form = match number {
            _ if !op.is_number() || bits == 0 => Form::default(),
            Some(form) if let Some(value) = form.value() => form::constant(value, bits),
            Some(form) => form,
            // Counters of any width are multiples of it.
            None if op == Op::Rounds => self.variable(limits(64, false)),
            None => self.variable(limits(bits, true)),
        };
        self.forms.push(form);
    }

    pub fn form(&self, node: NodeId) -> &Form {
        &self.forms[node as usize]
    }

    pub fn bits(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].bits
    }

    pub fn is_reached(&self, context: NodeId) -> bool {
        self.contexts[context as usize].is_some()
    }

    /// The facts of a context that is reached.
    pub fn facts(&self, context: NodeId) -> &Rc<Facts> {
        self.contexts[context as usize].as_ref().expect("the context is reached")
    }

    /// A new variable with this range.
    pub fn variable(&mut self, range: Range) -> Form {
        self.related(range, |_| [])
    }

    /// The same, which also makes the forms that `relations` gives for it not negative.
    pub fn related<const N: usize>(
        &mut self,
        range @ [least, most]: Range,
        relations: impl FnOnce(&Form) -> [Option<Form>; N],
    ) -> Form {
        if least == most {
            return least.into();
        }
        let form = Form::of(self.variables.len() as Variable);
        let relations = self.is_thorough.then(|| relations(&form)).into_iter().flatten().flatten();
        let relations = relations.filter(|relation| relation.terms.len() > 1).collect();
        self.variables.push(Definition { range, relations });
        form
    }

    fn range_of(&self, variable: Variable, facts: &Facts) -> Range {
        let narrowed = facts.ranges.iter().rfind(|(own, _)| *own == variable);
        narrowed.map_or(self.variables[variable as usize].range, |&(_, range)| range)
    }

    /// Adds to `facts` that `form` is not negative.
    pub fn assume(&self, facts: &mut Facts, form: Form) {
        match form.terms[..] {
            [] => {}
            [(variable, factor)] => {
                let Some(bound) = factor.checked_abs().map(|it| form.constant.div_euclid(it))
                else {
                    return;
                };
                let [least, most] = self.range_of(variable, facts);
                let range = match factor > 0 {
                    true => [least.max(bound.saturating_neg()), most],
                    false => [least, most.min(bound)],
                };
                facts.ranges.push((variable, range));
            }
            _ if self.is_thorough => facts.relations.push(form),
            _ => {}
        }
    }

    /// A range that holds `form` wherever `facts` hold. If they never do, it may be empty.
    pub fn range(&self, form: &Form, facts: &Facts) -> Option<Range> {
        let [mut least, mut most] = form.range(|variable| self.range_of(variable, facts))?;
        if self.is_thorough && least < most {
            let [lower, upper] = self.bounds_from_relations(form, facts);
            (least, most) = (lower.unwrap_or(least).max(least), upper.unwrap_or(most).min(most));
        }
        (least.unsigned_abs() < LARGEST && most.unsigned_abs() < LARGEST).then_some([least, most])
    }

    fn bounds_from_relations(&self, form: &Form, facts: &Facts) -> [Option<i128>; 2] {
        // A variable's definition may be used only where the variable has a value. That holds for
        // those in the form and in the facts, and so for those in their definitions.
        let mut variables = Vec::from_iter(form.terms.iter().map(|&(variable, _)| variable));
        let (mut relations, mut unused) = (Vec::new(), Vec::from_iter(&facts.relations));
        let mut done = 0;
        while let Some(&variable) = variables.get(done) {
            let mentions = unused.extract_if(.., |relation| relation.factor(variable) != 0);
            for relation in mentions.chain(&self.variables[variable as usize].relations) {
                let new = relation.terms.iter().filter(|(other, _)| !variables.contains(other));
                variables.extend(Vec::from_iter(new.map(|&(other, _)| other)));
                relations.push(relation.clone());
            }
            done += 1;
        }
        if relations.is_empty() {
            return [None; 2];
        }
        let ranges = variables.iter().flat_map(|&variable| {
            let ([least, most], own) = (self.range_of(variable, facts), Form::of(variable));
            [own.minus(&least.into()), Form::from(most).minus(&own)]
        });
        elimination::bounds(form, ranges.flatten().chain(relations).collect(), variables)
    }

    /// A form that equals the number `node` itself, and its range; unless the number may wrap.
    pub fn exact(&self, node: NodeId, is_signed: bool, facts: &Facts) -> Option<(Form, Range)> {
        self.unwrapped(self.form(node), self.bits(node), is_signed, facts)
    }

    /// The same for the low `bits` of `form`.
    pub fn unwrapped(
        &self,
        form: &Form,
        bits: u32,
        is_signed: bool,
        facts: &Facts,
    ) -> Option<(Form, Range)> {
        let ([least, most], [lowest, highest]) =
            (self.range(form, facts)?, limits(bits, is_signed));
        let wraps = (least - lowest) >> bits << bits;
        (most - wraps <= highest).then_some((form.plus(-wraps)?, [least - wraps, most - wraps]))
    }

    /// The same, but a number that may wrap becomes a new variable.
    pub fn read(&mut self, node: NodeId, is_signed: bool, facts: &Facts) -> (Form, Range) {
        self.exact(node, is_signed, facts).unwrap_or_else(|| {
            let range = limits(self.bits(node), is_signed);
            (self.variable(range), range)
        })
    }

    /// Whether the signed number `node` is in this range, wherever `context` holds.
    pub fn is_within(&self, node: NodeId, context: NodeId, [least, most]: Range) -> bool {
        let exact = self.exact(node, true, self.facts(context));
        exact.is_some_and(|(_, [low, high])| low >= least && high <= most)
    }

    /// The size of the number `node`, if it is a constant.
    pub fn magnitude(&self, node: NodeId, is_signed: bool) -> Option<u64> {
        let (form, _) = self.exact(node, is_signed, &Facts::default())?;
        form.value()?.unsigned_abs().try_into().ok()
    }
}
