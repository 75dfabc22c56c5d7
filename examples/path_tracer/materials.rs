//! What a surface does to a ray.

use crate::vector::{V, in_ball, random};

#[derive(Clone, Copy)]
pub struct Ray {
    pub from: V,
    pub dir: V,
}

pub struct Hit<'a> {
    pub t: f64,
    pub at: V,
    pub normal: V,
    pub outside: bool,
    pub material: &'a dyn Material,
}

#[omp::declare_target]
pub trait Material: Send + Sync {
    fn scatter(&self, ray: &Ray, hit: &Hit) -> Option<(V, Ray)>;
}

pub struct Matte(pub V);
pub struct Metal(pub V, pub f64);
pub struct Glass(pub f64);

impl Material for Matte {
    fn scatter(&self, _: &Ray, hit: &Hit) -> Option<(V, Ray)> {
        Some((self.0, Ray { from: hit.at, dir: hit.normal + in_ball().unit() }))
    }
}

impl Material for Metal {
    fn scatter(&self, ray: &Ray, hit: &Hit) -> Option<(V, Ray)> {
        let dir = ray.dir.unit().mirror(hit.normal) + in_ball() * self.1;
        (dir.dot(hit.normal) > 0.0).then_some((self.0, Ray { from: hit.at, dir }))
    }
}

impl Material for Glass {
    fn scatter(&self, ray: &Ray, hit: &Hit) -> Option<(V, Ray)> {
        let (ratio, dir) = (if hit.outside { 1.0 / self.0 } else { self.0 }, ray.dir.unit());
        let cos = (-dir).dot(hit.normal).min(1.0);
        let r0 = ((1.0 - ratio) / (1.0 + ratio)).powi(2);
        let dir = if ratio * (1.0 - cos * cos).sqrt() > 1.0
            || r0 + (1.0 - r0) * (1.0 - cos).powi(5) > random()
        {
            dir.mirror(hit.normal)
        } else {
            let across = (dir + hit.normal * cos) * ratio;
            across - hit.normal * (1.0 - across.dot(across)).abs().sqrt()
        };
        Some((V(1.0, 1.0, 1.0), Ray { from: hit.at, dir }))
    }
}
