//! Trait objects that the host has made.

use std::fmt::Debug;
use std::sync::Arc;

use omp::prelude::*;

use crate::support::agrees;

trait Named {
    fn letters(&self) -> usize {
        0
    }
}

#[declare_target]
trait Shape: Debug + Named + Send + Sync {
    fn area(&self) -> f64;

    fn grow(&mut self) {}

    /// No kernel calls it, so it may use the heap.
    fn describe(&self) -> String {
        format!("{self:?}")
    }
}

#[derive(Debug)]
struct Point;
#[derive(Debug)]
struct Square(f64);
#[derive(Debug)]
#[repr(align(64))]
struct Group<'a>(&'a str, Vec<Box<dyn Shape + 'a>>);

impl Named for Point {}
impl Named for Square {}
impl Named for Group<'_> {
    fn letters(&self) -> usize {
        self.0.len()
    }
}

impl Shape for Point {
    fn area(&self) -> f64 {
        0.0
    }
}

impl Shape for Square {
    fn area(&self) -> f64 {
        self.0 * self.0
    }

    fn grow(&mut self) {
        self.0 += 1.0;
    }
}

impl Shape for Group<'_> {
    fn area(&self) -> f64 {
        self.1.iter().map(|part| part.area()).sum()
    }
}

fn shapes(name: &str) -> Vec<Box<dyn Shape + '_>> {
    let inner = Group(name, vec![Box::new(Square(1.0))]);
    let group = Group(name, vec![Box::new(Square(2.0)), Box::new(inner), Box::new(Point)]);
    vec![Box::new(Point), Box::new(Square(3.0)), Box::new(group)]
}

#[test]
fn boxes_references_and_arcs() {
    let name = String::from("group");
    let boxes = shapes(&name);
    let arcs = Vec::from_iter(shapes(&name).into_iter().map(Arc::<dyn Shape>::from));
    let references = [&Square(4.0) as &dyn Shape, &*arcs[2], &*boxes[0]];
    agrees(3, |i| [boxes[i].area(), arcs[i].area(), references[i].area()]);
    agrees(3, |i| ((&*boxes[i] as &dyn Named).letters(), size_of_val(&*boxes[i])));
    assert_eq!(boxes[1].describe(), "Square(3.0)");
}

#[test]
fn objects_are_changed_and_moved() {
    #[target]
    fn run(shapes: &mut [Box<dyn Shape + '_>], unit: &dyn Shape) {
        for pair in shapes.chunks_mut(2) {
            pair.iter_mut().filter(|it| it.area() > unit.area()).for_each(|it| it.grow());
            pair.reverse();
        }
    }
    let mut all = shapes("group");
    run(&mut all, &Square(1.0));
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.area())), [16.0, 0.0, 5.0]);
}

#[test]
fn a_generic_trait_and_closures() {
    #[declare_target]
    trait Field<T>: Sync {
        type Out;
        fn at(&self, x: T) -> Self::Out;
    }
    impl<T, F: Fn(T) -> T + Sync> Field<T> for F {
        type Out = T;
        fn at(&self, x: T) -> T {
            self(x)
        }
    }
    let table = Vec::from_iter(10..14u32);
    let fields: [Box<dyn Field<u32, Out = u32>>; 2] =
        [Box::new(|x| x + 1), Box::new(|x: u32| table[x as usize])];
    agrees(8, |i| fields[i % 2].at(i as u32 / 2));
    // One that the kernel makes meets the same call.
    agrees(2, |i| [&*fields[0], &|x| x * i as u32][i].at(7));
}
