//! An index as arithmetic on the loop's counters and on values that the loop does not change.

use std::collections::BTreeMap;
use std::rc::Rc;

use syn::{BinOp, Expr, Type};

use crate::syntax::chain::Place;
use crate::syntax::expr::text;

/// A value that is the same in every iteration.
#[derive(Clone)]
pub enum Leaf {
    /// A place, and the type that it is cast to.
    Value(Place, Option<Box<Type>>),
    Length(Place),
    Constant(Box<Expr>),
}

/// The user's expression, in the parts that matter.
#[derive(Clone)]
pub enum Formula {
    Number(i128),
    Leaf(Leaf),
    /// The counter of the source with this number.
    Counter(usize),
    Sum(Box<Formula>, Box<Formula>),
    Negation(Box<Formula>),
    Product(Box<Formula>, Box<Formula>),
    Quotient(Box<Formula>, Box<Formula>),
    Remainder(Box<Formula>, Box<Formula>),
    /// The counter of a serial loop inside the iteration.
    Serial(Rc<SerialRange>),
    /// What the user's code makes of these, as a helper function does. It may be affine in them.
    Computed(Vec<Formula>),
    /// The quotient, or else the remainder, of this and a value that does not vary.
    Digit(bool, Box<Formula>),
    /// Anything else.
    Unknown,
}

/// `(start..end).step_by(step)`, in either direction.
pub struct SerialRange {
    /// Its counter's position in the scope, which is greater for an inner loop.
    pub variable: usize,
    pub start: Formula,
    pub end: Formula,
    pub step: Option<Formula>,
}

/// A factor of a term. Equal factors have equal keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Counter(usize),
    Serial(usize),
    Unknown,
    Fixed(String),
}

/// A formula multiplied out: each product of factors with its coefficient.
pub type Polynomial = BTreeMap<Vec<Key>, i128>;

impl Formula {
    /// `a operator b`. With `in_detail`, what is not plain arithmetic may be [`Self::Computed`].
    pub fn binary(operator: BinOp, a: Self, b: Self, in_detail: bool) -> Self {
        let fixed = [a.is_fixed(), b.is_fixed()];
        let steady = [&a, &b].map(|operand| in_detail && operand.is_steady());
        match (operator, &b) {
            (BinOp::Add(_), _) => a.plus(b),
            (BinOp::Sub(_), _) => a.minus(b),
            (BinOp::Mul(_), _) if fixed.contains(&true) || steady.contains(&true) => {
                Self::Product(a.into(), b.into())
            }
            (BinOp::Shl(_), &Self::Number(bits @ 0..62)) => {
                Self::Product(a.into(), Self::Number(1 << bits).into())
            }
            (BinOp::Div(_), _) if fixed == [true; 2] => Self::Quotient(a.into(), b.into()),
            (BinOp::Rem(_), _) if fixed == [true; 2] => Self::Remainder(a.into(), b.into()),
            _ if steady == [true; 2] => Self::Computed(vec![a, b]),
            (BinOp::Shl(_), _) if steady[1] => Self::Computed(vec![a, b]),
            (BinOp::Div(_) | BinOp::Shr(_), _) if steady[1] => Self::Digit(true, a.into()),
            (BinOp::Rem(_) | BinOp::BitAnd(_), _) if steady[1] => Self::Digit(false, a.into()),
            _ => Self::Unknown,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::Sum(self.into(), other.into())
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self::Negation(other.into()))
    }

    /// The formulas that it is made of.
    fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Sum(a, b)
            | Self::Product(a, b)
            | Self::Quotient(a, b)
            | Self::Remainder(a, b) => {
                vec![a, b]
            }
            Self::Negation(inner) | Self::Digit(_, inner) => vec![inner],
            Self::Serial(range) => {
                [&range.start, &range.end].into_iter().chain(&range.step).collect()
            }
            Self::Computed(arguments) => arguments.iter().collect(),
            Self::Number(_) | Self::Leaf(_) | Self::Counter(_) | Self::Unknown => Vec::new(),
        }
    }

    /// The leaves that it takes to evaluate the formula's arithmetic.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Serial(_) | Self::Computed(_) | Self::Digit(..) => Vec::new(),
            _ => self.operands().into_iter().flat_map(Self::leaves).collect(),
        }
    }

    /// Whether `test` holds for the formula or a part of it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }

    /// The formula with what `change` gives for some of its terms and factors in their place.
    pub fn replacing(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        let part = |part: &Self| Box::new(part.replacing(change));
        change(self).unwrap_or_else(|| match self {
            Self::Sum(a, b) => Self::Sum(part(a), part(b)),
            Self::Product(a, b) => Self::Product(part(a), part(b)),
            Self::Negation(inner) => Self::Negation(part(inner)),
            other => other.clone(),
        })
    }

    /// Adds the serial loops whose counters it depends on, by their position in the scope.
    pub fn serial_loops(&self, found: &mut BTreeMap<usize, Rc<SerialRange>>) {
        if let Self::Serial(range) = self {
            found.insert(range.variable, range.clone());
        }
        self.operands().into_iter().for_each(|operand| operand.serial_loops(found));
    }

    /// Whether `test` holds for a part that is not inside a [`Self::Digit`].
    pub fn has_outside_digits(&self, test: &impl Fn(&Self) -> bool) -> bool {
        !matches!(self, Self::Digit(..))
            && (test(self) || self.operands().into_iter().any(|part| part.has_outside_digits(test)))
    }

    /// Whether it has an unknown part other than in the arguments of a call that also gets a counter.
    pub fn depends_on_data(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::Computed(_) => self.has_unknown() && !self.has_counter(),
            _ => self.operands().into_iter().any(Self::depends_on_data),
        }
    }

    /// Whether it can be evaluated without the user's code.
    pub fn is_arithmetic(&self) -> bool {
        !self.any(&|part| matches!(part, Self::Unknown | Self::Computed(_) | Self::Digit(..)))
    }

    /// Whether it has one value throughout the loop, if the user's code in it is pure.
    pub fn is_steady(&self) -> bool {
        !self.any(&|part| matches!(part, Self::Unknown | Self::Counter(_) | Self::Serial(_)))
    }

    pub fn has_unknown(&self) -> bool {
        self.any(&|part| matches!(part, Self::Unknown))
    }

    pub fn has_counter(&self) -> bool {
        self.any(&|part| matches!(part, Self::Counter(_)))
    }

    pub fn is_fixed(&self) -> bool {
        self.is_steady() && self.is_arithmetic()
    }

    /// The same, but with a stride such as `n + 1` as one factor that is not multiplied out.
    pub fn with_whole_strides(&self) -> Self {
        // A quotient is never multiplied out, and one by 1 changes nothing.
        let whole = |factor: &Self| match factor.expand(&mut BTreeMap::new()).len() {
            _ if matches!(factor, Self::Product(..)) => None,
            0 | 1 => Some(factor.clone()),
            _ => Some(Self::Quotient(factor.clone().into(), Self::Number(1).into())),
        };
        let side = |side: &Self| match side.is_fixed() {
            true => Box::new(side.replacing(&whole)),
            false => Box::new(side.with_whole_strides()),
        };
        self.replacing(&|part| match part {
            Self::Product(a, b) if !part.is_fixed() => Some(Self::Product(side(a), side(b))),
            _ => None,
        })
    }

    /// The formula without what is added after its last counter.
    pub fn up_to_last_counter(&self) -> &Self {
        match self {
            Self::Sum(a, b) if !b.has_counter() => a.up_to_last_counter(),
            _ => self,
        }
    }

    /// The key of a factor that is not multiplied out.
    pub fn key(&self) -> String {
        let terms = |formula: &Self| {
            let term = |(factors, coefficient): (Vec<Key>, i128)| {
                let names = factors
                    .into_iter()
                    .filter_map(|key| if let Key::Fixed(name) = key { Some(name) } else { None });
                format!("{coefficient}*{}", names.collect::<Vec<_>>().join("*"))
            };
            formula.expand(&mut BTreeMap::new()).into_iter().map(term).collect::<Vec<_>>().join("+")
        };
        match self {
            Self::Leaf(Leaf::Value(place, _)) => place.to_string(),
            Self::Leaf(Leaf::Length(place)) => format!("{place}.len()"),
            Self::Leaf(Leaf::Constant(constant)) => text(constant),
            Self::Quotient(a, b) => format!("({})/({})", terms(a), terms(b)),
            Self::Remainder(a, b) => format!("({})%({})", terms(a), terms(b)),
            _ => String::new(),
        }
    }

    /// Multiplies the formula out, and notes in `factors` what each fixed key stands for.
    pub fn expand(&self, factors: &mut BTreeMap<String, Formula>) -> Polynomial {
        let single = |key| vec![(vec![key], 1)];
        let terms: Vec<(Vec<Key>, i128)> = match self {
            Self::Number(number) => vec![(Vec::new(), *number)],
            Self::Counter(source) => single(Key::Counter(*source)),
            Self::Serial(range) => single(Key::Serial(range.variable)),
            Self::Unknown | Self::Computed(_) | Self::Digit(..) => single(Key::Unknown),
            Self::Sum(a, b) => a.expand(factors).into_iter().chain(b.expand(factors)).collect(),
            Self::Negation(inner) => inner
                .expand(factors)
                .into_iter()
                .map(|(keys, times)| (keys, times.wrapping_neg()))
                .collect(),
            Self::Product(a, b) => {
                let (a, b) = (a.expand(factors), b.expand(factors));
                let pairs = a.iter().flat_map(|left| b.iter().map(move |right| (left, right)));
                pairs.map(|((a, m), (b, n))| ([&a[..], b].concat(), m.wrapping_mul(*n))).collect()
            }
            fixed => {
                factors.insert(fixed.key(), fixed.clone());
                single(Key::Fixed(fixed.key()))
            }
        };
        let mut polynomial = Polynomial::new();
        for (mut keys, times) in terms {
            keys.sort();
            // Two unknown terms are not the same term, so they never cancel.
            let is_unknown = keys.contains(&Key::Unknown);
            let total = polynomial.entry(keys).or_default();
            *total = if is_unknown { gcd(*total, times) } else { total.wrapping_add(times) };
        }
        polynomial.retain(|_, times| *times != 0);
        polynomial
    }

    /// The formula of `terms`, in which an unknown counts as 1.
    pub fn of_terms<'a>(
        terms: impl Iterator<Item = (&'a Vec<Key>, &'a i128)>,
        factors: &BTreeMap<String, Formula>,
    ) -> Self {
        let term = |(keys, &times): (&Vec<Key>, &i128)| {
            keys.iter().fold(Self::Number(times), |product, key| match key {
                Key::Counter(source) => {
                    Self::Product(product.into(), Self::Counter(*source).into())
                }
                Key::Fixed(name) => Self::Product(product.into(), factors[name].clone().into()),
                Key::Unknown | Key::Serial(_) => product,
            })
        };
        terms.map(term).fold(Self::Number(0), |sum, term| Self::Sum(sum.into(), term.into()))
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}
