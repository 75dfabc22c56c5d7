//! Spheres, and the tree of boxes that finds the one that a ray hits.

use std::sync::Arc;

use crate::materials::{Hit, Material, Ray};
use crate::vector::V;

#[derive(Clone, Copy)]
pub struct Bounds(V, V);

impl Bounds {
    fn join(self, o: Bounds) -> Bounds {
        Bounds(
            V(self.0.0.min(o.0.0), self.0.1.min(o.0.1), self.0.2.min(o.0.2)),
            V(self.1.0.max(o.1.0), self.1.1.max(o.1.1), self.1.2.max(o.1.2)),
        )
    }

    fn crossed(&self, ray: &Ray, mut near: f64, mut far: f64) -> bool {
        for a in 0..3 {
            let inverse = 1.0 / ray.dir.axis(a);
            let (s, t) = (
                (self.0.axis(a) - ray.from.axis(a)) * inverse,
                (self.1.axis(a) - ray.from.axis(a)) * inverse,
            );
            (near, far) = (near.max(s.min(t)), far.min(s.max(t)));
        }
        near < far
    }
}

#[omp::declare_target]
pub trait Shape: Send + Sync {
    fn hit(&self, ray: &Ray, near: f64, far: f64) -> Option<Hit<'_>>;
    fn bounds(&self) -> Bounds;
}

pub struct Sphere {
    pub centre: V,
    pub radius: f64,
    pub material: Arc<dyn Material>,
}

impl Shape for Sphere {
    fn hit(&self, ray: &Ray, near: f64, far: f64) -> Option<Hit<'_>> {
        let to = self.centre - ray.from;
        let (a, h, c) =
            (ray.dir.dot(ray.dir), ray.dir.dot(to), to.dot(to) - self.radius * self.radius);
        let square = h * h - a * c;
        if square < 0.0 {
            return None;
        }
        let t = [(h - square.sqrt()) / a, (h + square.sqrt()) / a]
            .into_iter()
            .find(|&t| near < t && t < far)?;
        let at = ray.from + ray.dir * t;
        let out = (at - self.centre) * (1.0 / self.radius);
        let outside = ray.dir.dot(out) < 0.0;
        Some(Hit {
            t,
            at,
            normal: if outside { out } else { -out },
            outside,
            material: &*self.material,
        })
    }

    fn bounds(&self) -> Bounds {
        let r = V(self.radius, self.radius, self.radius);
        Bounds(self.centre - r, self.centre + r)
    }
}

struct Fork {
    bounds: Bounds,
    left: Box<dyn Shape>,
    right: Box<dyn Shape>,
}

impl Shape for Fork {
    fn hit(&self, ray: &Ray, near: f64, far: f64) -> Option<Hit<'_>> {
        if !self.bounds.crossed(ray, near, far) {
            return None;
        }
        let left = self.left.hit(ray, near, far);
        self.right.hit(ray, near, left.as_ref().map_or(far, |h| h.t)).or(left)
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }
}

pub fn tree(mut shapes: Vec<Sphere>, level: usize) -> Box<dyn Shape> {
    if shapes.len() == 1 {
        return Box::new(shapes.pop().unwrap());
    }
    let axis = level % 2 * 2;
    shapes.sort_by(|a, b| a.bounds().0.axis(axis).total_cmp(&b.bounds().0.axis(axis)));
    let right = tree(shapes.split_off(shapes.len() / 2), level + 1);
    let left = tree(shapes, level + 1);
    Box::new(Fork { bounds: left.bounds().join(right.bounds()), left, right })
}
