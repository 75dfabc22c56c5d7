//! Seeded values of a type that nests every container.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use omp::prelude::*;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{agrees, digest};

#[derive(Clone, Debug, PartialEq)]
enum Tree<'a> {
    Number(u64),
    Text(Cow<'a, str>),
    Borrowed(&'a [u16]),
    Boxed(Option<Box<Self>>),
    Pair(Box<(u8, Self, Self)>),
    List(Vec<Self>),
    Queue(VecDeque<Self>),
    Map(HashMap<u8, Self>),
    Shared(Arc<Self>),
}

/// The most nodes on the way from the root to a leaf. Recursion has little stack on a GPU.
const DEPTH: usize = 4;

fn tree<'a>(
    rng: &mut impl Rng,
    depth: usize,
    pool: &'a [u16],
    shared: &mut Vec<Arc<Tree<'a>>>,
) -> Tree<'a> {
    let (kind, len) = (rng.random_range(0..if depth > 1 { 10 } else { 3 }), rng.random_range(0..5));
    let number = rng.random::<u64>();
    let mut next = || tree(rng, depth - 1, pool, shared);
    match kind {
        0 => Tree::Number(number),
        1 if len < 2 => Tree::Text("text"[len..].into()),
        1 => Tree::Text(number.to_string().into()),
        2 => Tree::Borrowed(&pool[len..][..number as usize % 9]),
        3 => Tree::Boxed((len > 0).then(|| next().into())),
        4 => Tree::Pair((number as u8, next(), next()).into()),
        5 | 6 => Tree::List((0..len).map(|_| next()).collect()),
        7 => {
            let mut queue = VecDeque::with_capacity(len + 1);
            (0..len).for_each(|i| {
                if i % 2 == 0 { queue.push_front(next()) } else { queue.push_back(next()) }
            });
            Tree::Queue(queue)
        }
        8 => Tree::Map((0..len as u8).map(|key| (key, next())).collect()),
        _ if depth == DEPTH && len < shared.len() => Tree::Shared(shared[len].clone()),
        _ => {
            let new = Arc::new(tree(rng, depth - 1, pool, shared));
            shared.push(new.clone());
            Tree::Shared(new)
        }
    }
}

impl Tree<'_> {
    fn digest(&self) -> u64 {
        let join = |sum: u64, part: &Self| sum.wrapping_mul(33).wrapping_add(part.digest());
        match self {
            Self::Number(number) => *number,
            Self::Text(text) => digest(text.bytes()),
            Self::Borrowed(words) => digest(words.iter().map(|&word| word as u8)),
            Self::Boxed(inner) => inner.as_deref().into_iter().fold(1, join),
            Self::Pair(pair) => join(join(pair.0.into(), &pair.1), &pair.2),
            Self::List(parts) => parts.iter().fold(2, join),
            Self::Queue(parts) => parts.iter().fold(3, join),
            Self::Map(parts) => (0..5).filter_map(|key| parts.get(&key)).fold(4, join),
            Self::Shared(inner) => join(5, inner),
        }
    }

    fn stir(&mut self) {
        match self {
            Self::Number(number) => *number = number.rotate_left(5),
            Self::Text(Cow::Owned(text)) => _ = text.pop(),
            Self::Borrowed(words) => *words = &words[words.len() / 2..],
            Self::Boxed(Some(inner)) => inner.stir(),
            Self::Pair(pair) => std::mem::swap(&mut pair.1, &mut pair.2),
            Self::List(parts) => {
                parts.reverse();
                parts.iter_mut().for_each(Self::stir);
            }
            Self::Queue(parts) => parts.iter_mut().for_each(Self::stir),
            Self::Map(parts) => parts.values_mut().for_each(Self::stir),
            _ => {}
        }
    }
}

#[target]
fn stir(trees: &mut [Tree<'_>]) {
    for tree in trees {
        tree.stir();
    }
}

#[test]
fn are_read_written_and_kept_as_on_the_host() {
    let pool = Vec::from_iter(0..20);
    for seed in 0..20 {
        let (mut rng, mut shared) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
        let mut trees = Vec::from_iter((0..100).map(|_| tree(&mut rng, DEPTH, &pool, &mut shared)));
        agrees(100, |i| trees[i].digest());
        let mut want = trees.clone();
        want.iter_mut().for_each(Tree::stir);
        stir(&mut trees);
        assert_eq!(trees, want, "seed {seed}");
        let kept = Resident::new(trees);
        agrees(100, |i| kept[i].digest());
    }
}
