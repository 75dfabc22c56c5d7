//! Shared variables that are also used outside their reduction, atomic or lock.

use omp::target;

#[target(reduction(+: sum))]
fn running_total(a: &mut [u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
        a[i] = *sum;
    }
}

#[target(reduction(+: sum))]
fn another_operator(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum *= a[i];
    }
}

#[target(reduction(+: sum))]
fn twice_in_its_update(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += *sum * a[i];
    }
}

#[target(reduction(+: sum))]
fn reduced_in_a_macro(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
        assert!(a[i] > 0, "{sum}");
    }
}

#[target(reduction(+: sum))]
fn another_operator_inside(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        #[parallel(reduction(max: sum))]
        for j in 0..4 {
            *sum += a[i] + j;
        }
    }
}

#[target(reduction(+: a))]
fn reads_a_bin(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        a[keys[i]] += a[0];
    }
}

#[target(reduction(u32::saturating_add: a = 0))]
fn custom_on_elements(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        a[keys[i]] = a[keys[i]].saturating_add(1);
    }
}

#[target(lastprivate(n))]
fn never_assigned(a: &mut [u32], n: usize) {
    assert!(n > 0);
    for i in 0..4 {
        a[i] = 1;
    }
}

#[target(relaxed(a))]
fn relaxed_borrow(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        std::mem::take(&mut a[keys[i]]);
    }
}

#[target]
fn atomic_and_plain(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        #[atomic]
        a[keys[i]] += 1;
        assert!(a[i] < 9);
    }
}

#[target]
fn atomic_store_of_itself(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        #[atomic]
        *sum = *sum * 3 + a[i];
    }
}

#[target]
fn read_outside_the_lock(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        #[critical]
        *sum += a[i];
        assert!(*sum < 9);
    }
}

#[target]
fn two_locks(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        #[critical(first)]
        *sum += a[i];
        #[critical(second)]
        *sum -= 1;
    }
}

#[target]
fn lock_and_atomic(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        #[critical]
        *sum += a[i];
        #[atomic]
        *sum -= 1;
    }
}

#[target]
fn unchecked_and_plain(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        unsafe { *a.get_unchecked_mut(keys[i]) = a[i] };
    }
}

#[target]
fn team_writes_a_local_array(a: &mut [u32]) {
    #[teams]
    for x in a {
        let mut tile = [0; 32];
        #[parallel]
        for i in 0..32 {
            tile[i] = 1;
        }
        *x = tile[3];
    }
}

#[target]
fn team_writes_a_local_number(a: &mut [u32]) {
    #[teams]
    for x in a {
        let mut count = 0;
        #[parallel]
        for _ in 0..32 {
            #[atomic]
            count += 1;
        }
        *x = count;
    }
}

macro_rules! scale_by {
    ($n:ident) => {
        #[target]
        fn two_of_one_name(a: &mut [u32], $n: u32) {
            let n = 2;
            for x in a {
                *x = n * $n;
            }
        }
    };
}
scale_by!(n);

#[target]
fn updates_a_value_and_its_part(a: &mut [std::num::Wrapping<u32>]) {
    for i in 0..100 {
        #[atomic]
        a[i % 2] += std::num::Wrapping(1);
        #[atomic]
        a[0].0 += 1;
    }
}

fn main() {}
