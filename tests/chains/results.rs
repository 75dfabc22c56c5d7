//! Results that borrow or own memory, and sources that give up their items.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use omp::prelude::*;
use rayon::prelude::*;

use crate::agree;
use crate::support::integers;

fn words(count: usize) -> Vec<String> {
    integers(count, 100_000, 4).iter().map(u32::to_string).collect()
}

#[test]
fn a_reference_leads_to_the_hosts_element() {
    #[target]
    fn raise_least(all: &mut [u32]) -> u32 {
        *all.par_iter_mut().min().unwrap() += 1000;
        *all.par_iter().max().unwrap()
    }
    #[target]
    fn long(words: &[String]) -> Vec<&str> {
        words.par_iter().filter(|word| word.len() > 4).map(|word| &word[1..]).collect()
    }
    let mut buffer = Buffer::from(vec![5, 3, 9, 3]);
    assert_eq!((raise_least(&mut buffer), buffer.read()), (1003, &[5, 1003, 9, 3][..]));
    let words = words(500);
    let expected = words.iter().filter(|word| word.len() > 4).map(|word| &raw const word[1..]);
    assert!(long(&words).into_iter().map(std::ptr::from_ref).eq(expected));
}

#[test]
fn text_and_nested_vectors() {
    type Rows = Box<[Vec<u32>]>;
    agree!((all: &[u32] = &integers(700, 9, 1)) -> Vec<(String, Option<Rows>)> {
        all.par_iter().map(|&x| (format!("{x:>3}!"), (x > 2).then(|| (0..x).map(|k| vec![k; k as usize]).collect()))).collect()
    });
    agree!((words: &[String] = &words(900)) -> String { words.par_iter().cloned().reduce(String::new, |a, b| a + &b) });
}

#[test]
fn a_histogram_in_vectors_and_in_maps() {
    agree!((all: &[u32] = &integers(3000, 20, 1)) -> (Vec<u32>, HashMap<u32, u32>) {
        let dense = all
            .par_iter()
            .fold(|| vec![0; 20], |mut counts, &x| { counts[x as usize] += 1; counts })
            .reduce(|| vec![0; 20], |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());
        let sparse = all.par_iter().map(|&x| HashMap::from([(x, 1)])).reduce(HashMap::new, |mut a, b| {
            b.into_iter().for_each(|(key, count)| *a.entry(key).or_default() += count);
            a
        });
        (dense, sparse)
    });
}

#[test]
fn a_vector_gives_up_its_items() {
    agree!((words: Vec<String> = words(300)) -> BTreeSet<String> {
        words.into_par_iter().skip(10).filter(|word| !word.contains('7')).map(|word| word + "?").collect()
    });
    agree!((all: Vec<u32> = integers(100, 9, 1)) -> Vec<u32> {
        let mut all = all;
        let parts = Vec::from_iter(all.chunks_mut(7).enumerate());
        parts.into_par_iter().for_each(|(at, part)| part[0] += at as u32);
        all
    });
}

#[test]
fn the_clones_of_an_arc_are_counted() {
    #[target]
    fn share(value: &Arc<Vec<u8>>) -> Vec<Arc<Vec<u8>>> {
        (0..50)
            .into_par_iter()
            .map(|i| if i < 40 { value.clone() } else { Arc::new(vec![i]) })
            .collect()
    }
    let value = Arc::new(vec![1, 2]);
    let all = share(&value);
    assert_eq!((Arc::strong_count(&value), &all[45][..]), (41, &[45][..]));
    assert!(Arc::ptr_eq(&all[0], &value));
}

#[test]
fn errors_and_other_collections() {
    for limit in [5, 100] {
        agree!((all: &[u32] = &integers(400, 9, 1), limit: u32 = limit) -> (Result<(), &'static str>, Option<Vec<u32>>) {
            let checked = all.par_iter().try_for_each(|&x| if x < limit { Ok(()) } else { Err("too large") });
            (checked, all.par_iter().map(|x| limit.checked_sub(*x)).collect())
        });
    }
    agree!((ages: HashMap<String, u32> = words(50).into_iter().zip(0..).collect()) -> HashMap<u32, usize> {
        ages.par_iter().map(|(name, &age)| (age, name.len())).collect()
    });
}

#[test]
fn into_buffers_and_vectors() {
    #[target]
    fn odd_squares(all: &[u32], into: &mut Vec<u32>) -> Buffer<u32> {
        all.par_iter().map(|x| x * x).collect_into_vec(into);
        into.par_extend((0..3u32).into_par_iter());
        into.par_iter().copied().filter(|x| x % 2 == 1).collect()
    }
    let (mut into, all) = (vec![7; 3], Buffer::from_iter(0..6));
    assert_eq!(odd_squares(all.slice(1..), &mut into).into_vec(), [1, 9, 25, 1]);
    assert_eq!(into, [1, 4, 9, 16, 25, 0, 1, 2]);
}
