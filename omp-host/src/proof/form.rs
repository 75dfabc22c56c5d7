//! Linear forms in the integers. Each operation gives `None` where an `i128` would overflow.

use smallvec::SmallVec;

/// Stands for a number that differs between iterations.
pub(super) type Variable = u32;

/// The least and the greatest value of something.
pub(super) type Range = [i128; 2];

/// A constant, plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Form {
    pub constant: i128,
    /// Each variable with its factor, which is not 0, in the variables' order.
    pub terms: SmallVec<[(Variable, i128); 3]>,
}

/// The values of the integer type that has so many `bits`.
pub(super) fn limits(bits: u32, is_signed: bool) -> Range {
    let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
    [least, least + (1 << bits) - 1]
}

/// The signed number that has the low `bits` of `value`.
pub(super) fn constant(value: i128, bits: u32) -> Form {
    Form::from(value << (128 - bits) >> (128 - bits))
}

impl From<i128> for Form {
    fn from(constant: i128) -> Self {
        Self { constant, terms: SmallVec::new() }
    }
}

impl Form {
    pub fn of(variable: Variable) -> Self {
        Self { constant: 0, terms: SmallVec::from_elem((variable, 1), 1) }
    }

    /// Its value, if it has no variables.
    pub fn value(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor(&self, variable: Variable) -> i128 {
        self.terms.iter().find(|(own, _)| *own == variable).map_or(0, |&(_, factor)| factor)
    }

    /// `self + times * other`.
    pub fn plus_times(&self, times: i128, other: &Self) -> Option<Self> {
        let mut sum = self.plus(other.constant.checked_mul(times)?)?;
        for &(variable, factor) in &other.terms {
            let added = factor.checked_mul(times)?;
            match sum.terms.binary_search_by_key(&variable, |&(own, _)| own) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(added)?,
                Err(at) => sum.terms.insert(at, (variable, added)),
            }
        }
        sum.terms.retain(|(_, factor)| *factor != 0);
        Some(sum)
    }

    pub fn plus(&self, constant: i128) -> Option<Self> {
        let terms = SmallVec::from_slice(&self.terms);
        Some(Self { constant: self.constant.checked_add(constant)?, terms })
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_times(-1, other)
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }

    /// The quotient and the rest: the terms that the positive `divisor` divides, and the others.
    pub fn split(&self, divisor: i128) -> [Self; 2] {
        let mut quotient = Self::from(self.constant.div_euclid(divisor));
        let mut rest = Self::from(self.constant.rem_euclid(divisor));
        for &(variable, factor) in &self.terms {
            match factor % divisor {
                0 => quotient.terms.push((variable, factor / divisor)),
                _ => rest.terms.push((variable, factor)),
            }
        }
        [quotient, rest]
    }

    /// Its range, if each variable may have any value in its own.
    pub fn range(&self, of: impl Fn(Variable) -> Range) -> Option<Range> {
        self.terms.iter().try_fold([self.constant; 2], |[least, most], &(variable, factor)| {
            let [low, high] = of(variable);
            let [low, high] = if factor > 0 { [low, high] } else { [high, low] };
            Some([
                least.checked_add(low.checked_mul(factor)?)?,
                most.checked_add(high.checked_mul(factor)?)?,
            ])
        })
    }
}
