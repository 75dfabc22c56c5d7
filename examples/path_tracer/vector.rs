//! Points, directions and colours.

use std::ops::{Add, Mul, Neg, Sub};

use rand::Rng;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct V(pub f64, pub f64, pub f64);

impl Add for V {
    type Output = V;
    fn add(self, o: V) -> V {
        V(self.0 + o.0, self.1 + o.1, self.2 + o.2)
    }
}

impl Sub for V {
    type Output = V;
    fn sub(self, o: V) -> V {
        V(self.0 - o.0, self.1 - o.1, self.2 - o.2)
    }
}

impl Mul for V {
    type Output = V;
    fn mul(self, o: V) -> V {
        V(self.0 * o.0, self.1 * o.1, self.2 * o.2)
    }
}

impl Mul<f64> for V {
    type Output = V;
    fn mul(self, s: f64) -> V {
        V(self.0 * s, self.1 * s, self.2 * s)
    }
}

impl Neg for V {
    type Output = V;
    fn neg(self) -> V {
        self * -1.0
    }
}

impl V {
    pub fn dot(self, o: V) -> f64 {
        self.0 * o.0 + self.1 * o.1 + self.2 * o.2
    }

    pub fn cross(self, o: V) -> V {
        V(self.1 * o.2 - self.2 * o.1, self.2 * o.0 - self.0 * o.2, self.0 * o.1 - self.1 * o.0)
    }

    pub fn unit(self) -> V {
        self * (1.0 / self.dot(self).sqrt())
    }

    pub fn axis(self, a: usize) -> f64 {
        match a {
            0 => self.0,
            1 => self.1,
            _ => self.2,
        }
    }

    pub fn mirror(self, n: V) -> V {
        self - n * (2.0 * self.dot(n))
    }
}

pub fn random() -> f64 {
    omp::rng().random()
}

pub fn in_ball() -> V {
    loop {
        let p = V(random(), random(), random()) * 2.0 - V(1.0, 1.0, 1.0);
        if p.dot(p) < 1.0 {
            return p;
        }
    }
}
