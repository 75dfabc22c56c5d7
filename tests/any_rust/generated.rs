// Written by the generator; differential.rs says how.
pub static FUNCTIONS: &[Twins] = &[
{
#[target]
fn parallel(a1: &[i16], a2: &[u16], out3: &mut [i16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = ((a1[i].overflowing_sub((a2[i] as i16)).1 as i16).unbounded_shr((!(a1[i] as u32)) % 130) as i16); }
    []
}
fn serial(a1: &[i16], a2: &[u16], out3: &mut [i16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = ((a1[i].overflowing_sub((a2[i] as i16)).1 as i16).unbounded_shr((!(a1[i] as u32)) % 130) as i16); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i16>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<u16>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<i16>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 0, cost: 1, uses_width: false, call }
},
{
#[target(nowait)]
fn parallel(a1: &[i16], a2: &[i16], out3: &mut [bool], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = bool::from_word((((a1[i] as u16) as f64 / 3.0).to_bits() as u8).saturating_mul((a1[i] as u8)).saturating_mul((a1[i].checked_rem(a2[i + 1]).unwrap_or(4) as u8)).digest()); }
    []
}
fn serial(a1: &[i16], a2: &[i16], out3: &mut [bool], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = bool::from_word((((a1[i] as u16) as f64 / 3.0).to_bits() as u8).saturating_mul((a1[i] as u8)).saturating_mul((a1[i].checked_rem(a2[i + 1]).unwrap_or(4) as u8)).digest()); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i16>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<i16>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<bool>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let mut a1 = omp::target_data(&mut a1[0..]); let mut a2 = omp::target_data(&mut a2[1..]); let results = parallel(&a1, &a2, &mut out3[0..], n, m, k, s, p).wait();
        results
    } else {
        serial(&a1[0..], &a2[1..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 1, cost: 1, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[i16], a2: &[i32], out3: &mut [Triple], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = Triple::from_word((a1[i].cmp(&(a2[i + s] as i16)) as i16).swap_bytes().digest()); }
    []
}
fn serial(a1: &[i16], a2: &[i32], out3: &mut [Triple], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = Triple::from_word((a1[i].cmp(&(a2[i + s] as i16)) as i16).swap_bytes().digest()); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i16>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<i32>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<Triple>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let results = parallel(&a1[0..], &a2[0..], &mut out3[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &a2[0..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 2, cost: 1, uses_width: false, call }
},
{
#[target(nowait)]
fn parallel(a1: &[u16], a2: &[u16], out3: &mut [Facet], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in s..n { out3[i] = (Facet { area: (a2[i + 1] as f32).rem_euclid(((a1[i] as f32) * (a1[i] as f32))), colour: ((a2[i + 1].leading_ones() as u16) as u16) }); }
    []
}
fn serial(a1: &[u16], a2: &[u16], out3: &mut [Facet], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in s..n { out3[i] = (Facet { area: (a2[i + 1] as f32).rem_euclid(((a1[i] as f32) * (a1[i] as f32))), colour: ((a2[i + 1].leading_ones() as u16) as u16) }); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<u16>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<u16>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<Facet>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let mut out3 = omp::target_data(&mut out3[1..]); let results = parallel(&a1[1..], &a2[1..], &mut out3, n, m, k, s, p).wait();
        results
    } else {
        serial(&a1[1..], &a2[1..], &mut out3[1..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 3, cost: 1, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[u8], out2: &mut [i32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 1] {
    let pitch = m + 1;
    let mut r3: Tally = (1, 2, [3; 3]);
    #[teams(reduction(merge: r3 = (0, 0, [0; 3])), schedule(auto), thread_limit(p.threads))]
    for i in 0..n {
        #[shared] let mut shared4 = [(a1[i + s] as i64).saturating_add((p.seed as i64)); 1];let mut v6: i8 = 1; #[parallel(schedule(static), reduction(^: v6))] for j5 in 0..1 { r3 = merge(r3, ((a1[i + s] & a1[i + s]), (p.seed as u128).checked_div_euclid(80u128).unwrap_or(5).digest(), [(((a1[i + s] as i32) as f32 * 1.5).to_bits() as u16); 3]));shared4[j5] = (i as i64).reverse_bits();v6 ^= ((i as i8).overflowing_add(49i8).1 as i8); } 
        #[shared] let mut shared7 = [(a1[i + s] as f32).div_euclid((a1[i + s] as f32)); 1];{ let row = &mut shared7[..]; let half = row.len() / 2; let (l, r) = row.split_at_mut(half); l.swap_with_slice(&mut r[..half]); }
        if ((p.seed as i16).checked_div((shared4[(i * 3 + 1) % 1] as i16)).unwrap_or(3) >= (shared4[(i * 3 + 1) % 1] as i16)) { for v9 in 0..((p.seed as u8).overflowing_add(a1[i + s]).1 as u8) % 4 { if (4i64 == i64::MIN) { continue; } let mut v10 = [(v9 as i16); 3]; v10[(p.seed / 7).digest() as usize % 3] = ((i as i32) as i16); let v10 = v10[(pass((shared7[(i * 3 + 1) % 1] as i128), (p.seed as u8)).digest() as f64).digest() as usize % 3]; if (((i as i8).overflowing_add((a1[i + s] as i8)).1 as i8) <= (v10 as i8).swap_bytes() || ((i as i32) < (i as i32))) { continue; } }  #[parallel()] for j11 in 0..1 { shared7[j11] = (a1[i + s] as f32).trunc(); }  } else { let mut v12 = [(u16::MAX as u128); 19]; v12[(shared7[(i * 3 + 1) % 1] as u16).digest() as usize % 19] = (a1[i + s] as u128); let v12 = v12[(if (mix(shared7[(i * 3 + 1) % 1].digest()) % 3 == 0) { (0.0f32) } else { shared7[(i * 3 + 1) % 1] }).digest() as usize % 19]; }
        let mut v13 = ((p.seed as i32).saturating_abs() as u16);
        r3 = merge(r3, ((p.seed as u8).checked_rem_euclid(a1[i + s]).unwrap_or(6), shared7[(i * 3 + 1) % 1].digest(), [(if ((shared7[(i * 3 + 1) % 1] as i64) >= (i as i64)) { (p.seed as u16) } else { (a1[i + s] as u16) }); 3]));
        let mut v15: i16 = 1; #[parallel(reduction(+: v15))] for j14 in (0..k).rev() { r3 = merge(r3, (((shared7[(i * 3 + 1) % 1] as u8).leading_zeros() as u8), (v13 << 3).digest(), [(v13 >> 7); 3]));v15 = v15.wrapping_add((shared7[(j14 * 3 + 1) % 1] as i16).checked_rem_euclid((shared7[(j14 * 3 + 1) % 1] as i16)).unwrap_or(6).signum()); } 
        r3 = merge(r3, (a1[i + s].wrapping_sub((v13 as u8)), v15.saturating_add(74i16).digest(), [(pass_as_in_c(Packed::from_word((v15 as f64).digest()), (v15 as i8), shared7[(i * 3 + 1) % 1]).digest() as u16); 3]));
         #[parallel()] for j16 in (0..m).rev() { out2[j16 * n + i] = (shared4[(j16 * 3 + 1) % 1] as i32).saturating_sub((shared4[(j16 * 3 + 1) % 1] as i32)); } 
    }
    [r3.digest(), ]
}
fn serial(a1: &[u8], out2: &mut [i32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 1] {
    let pitch = m + 1;
    let mut r3: Tally = (1, 2, [3; 3]);
    
    for i in 0..n {
         let mut shared4 = [(a1[i + s] as i64).saturating_add((p.seed as i64)); 1];let mut v6: i8 = 1;  for j5 in 0..1 { r3 = merge(r3, ((a1[i + s] & a1[i + s]), (p.seed as u128).checked_div_euclid(80u128).unwrap_or(5).digest(), [(((a1[i + s] as i32) as f32 * 1.5).to_bits() as u16); 3]));shared4[j5] = (i as i64).reverse_bits();v6 ^= ((i as i8).overflowing_add(49i8).1 as i8); } 
         let mut shared7 = [(a1[i + s] as f32).div_euclid((a1[i + s] as f32)); 1];{ let row = &mut shared7[..]; let half = row.len() / 2; let (l, r) = row.split_at_mut(half); l.swap_with_slice(&mut r[..half]); }
        if ((p.seed as i16).checked_div((shared4[(i * 3 + 1) % 1] as i16)).unwrap_or(3) >= (shared4[(i * 3 + 1) % 1] as i16)) { for v9 in 0..((p.seed as u8).overflowing_add(a1[i + s]).1 as u8) % 4 { if (4i64 == i64::MIN) { continue; } let mut v10 = [(v9 as i16); 3]; v10[(p.seed / 7).digest() as usize % 3] = ((i as i32) as i16); let v10 = v10[(pass((shared7[(i * 3 + 1) % 1] as i128), (p.seed as u8)).digest() as f64).digest() as usize % 3]; if (((i as i8).overflowing_add((a1[i + s] as i8)).1 as i8) <= (v10 as i8).swap_bytes() || ((i as i32) < (i as i32))) { continue; } }   for j11 in 0..1 { shared7[j11] = (a1[i + s] as f32).trunc(); }  } else { let mut v12 = [(u16::MAX as u128); 19]; v12[(shared7[(i * 3 + 1) % 1] as u16).digest() as usize % 19] = (a1[i + s] as u128); let v12 = v12[(if (mix(shared7[(i * 3 + 1) % 1].digest()) % 3 == 0) { (0.0f32) } else { shared7[(i * 3 + 1) % 1] }).digest() as usize % 19]; }
        let mut v13 = ((p.seed as i32).saturating_abs() as u16);
        r3 = merge(r3, ((p.seed as u8).checked_rem_euclid(a1[i + s]).unwrap_or(6), shared7[(i * 3 + 1) % 1].digest(), [(if ((shared7[(i * 3 + 1) % 1] as i64) >= (i as i64)) { (p.seed as u16) } else { (a1[i + s] as u16) }); 3]));
        let mut v15: i16 = 1;  for j14 in (0..k).rev() { r3 = merge(r3, (((shared7[(i * 3 + 1) % 1] as u8).leading_zeros() as u8), (v13 << 3).digest(), [(v13 >> 7); 3]));v15 = v15.wrapping_add((shared7[(j14 * 3 + 1) % 1] as i16).checked_rem_euclid((shared7[(j14 * 3 + 1) % 1] as i16)).unwrap_or(6).signum()); } 
        r3 = merge(r3, (a1[i + s].wrapping_sub((v13 as u8)), v15.saturating_add(74i16).digest(), [(pass_as_in_c(Packed::from_word((v15 as f64).digest()), (v15 as i8), shared7[(i * 3 + 1) % 1]).digest() as u16); 3]));
          for j16 in (0..m).rev() { out2[j16 * n + i] = (shared4[(j16 * 3 + 1) % 1] as i32).saturating_sub((shared4[(j16 * 3 + 1) % 1] as i32)); } 
    }
    [r3.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<u8>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<i32>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &mut out2[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &mut out2[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 4, cost: 60, uses_width: true, call }
},
{
#[target(nowait)]
fn parallel(out2: &mut [i64], a4: &[Aligned], out6: &mut [u128], out7: &mut [f32], a9: &[u8], out10: &mut [Aligned], a11: &[f32], out12: &mut [i8], out13: &mut [f32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel(num_threads(128))]
    for (i, ((x1, x3), x5)) in out2[s.min(1)..].iter_mut().take(n / 2 + s).zip(a4.windows(k).skip(s).rev()).zip(out6[s.min(1)..].chunks_exact_mut(k).step_by(k)).enumerate().rev().rev() {
        let mut v8 = [i32::MIN.midpoint((x3[x3.len() - 1].digest() as i32)); 3]; v8[((x3[x3.len() - 1].digest() as i32).overflowing_add((i as i32)).1 as i32).digest() as usize % 3] = i32::MIN; let v8 = v8[(i as f32).midpoint((i as f32)).digest() as usize % 3];
        { let q = mix((p.seed as f32).round_ties_even().digest()) as usize % out7.len(); let e: f32 = (i as f32).trunc() + 0.0; #[atomic] out7[q] = out7[q].max(e); }
        assert!(i != p.fatal || (mix(((x3[0].digest() as f64) * (1e30f64) + (p.seed as f64)).digest()) % 5 != 0), "fatal");
        { let q = mix((((p.seed as u8).overflowing_add((p.seed as u8)).1 as u8).cmp(&((x3[x3.len() - 1].digest() as u32) as u8)) as u8).digest()) as usize % out7.len(); let e: f32 = (p.seed.max(p.seed) as f32) + 0.0; #[atomic] out7[q] = out7[q].max(e); }
        (*x1) = ((v8 as i16) as i64);
        { let row = &mut x5[..]; let half = row.len() / 2; let (l, r) = row.split_at_mut(half); l.swap_with_slice(&mut r[..half]); }
    }
    #[parallel(relaxed(out13), schedule(dynamic, p.chunk))]
    for counter in -3..n as i32 - 3 { let i = (counter + 3) as usize;
        let mut v14 = (out7[(i * 7 + 1) % out7.len()] + a11[i]);
        if ((a9[i + n / 2] as i32) > (through_dyn((a9[i + n / 2] as u128).digest(), (a9[n + s - i] as u32)) as i32) && (a9[n + s - i] == (i as u8))) { continue; }
        let mut v16: i16 = 1; #[parallel(reduction(^: v16))] for j15 in (0..k).step_by(k) { { let q = mix((((a9[i + n / 2] as i128) & (a11[i] as i128)) as i32).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); } { let q = mix((j15 as i16).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); }v16 ^= (67i16.overflowing_add(i16::MIN).1 as i16); } 
        { let q = mix((through_dyn((out7[(i * 7 + 1) % out7.len()] as u8).digest(), 0u32) as u128).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); }
        let mut v18: i8 = 1; #[parallel(reduction(max: v18))] for j17 in 0..m { out10[i * pitch + j17] = Aligned::from_word(out10[i * pitch + j17].digest() ^ (if (mix(v14.digest()) % 5 != 0) { (a11[i] as u8) } else { a9[i + n / 2] }).digest());v18 = v18.max((if ((a9[n + s - i] as u128) != (v16 as u128)) { (a9[n + s - i] as i8) } else { (a9[n + s - i] as i8) })); } 
        out12[2 * i + 1] = (u32::MAX as i8);
    }
    []
}
fn serial(out2: &mut [i64], a4: &[Aligned], out6: &mut [u128], out7: &mut [f32], a9: &[u8], out10: &mut [Aligned], a11: &[f32], out12: &mut [i8], out13: &mut [f32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for (i, ((x1, x3), x5)) in out2[s.min(1)..].iter_mut().take(n / 2 + s).zip(a4.windows(k).skip(s).rev()).zip(out6[s.min(1)..].chunks_exact_mut(k).step_by(k)).enumerate().rev().rev() {
        let mut v8 = [i32::MIN.midpoint((x3[x3.len() - 1].digest() as i32)); 3]; v8[((x3[x3.len() - 1].digest() as i32).overflowing_add((i as i32)).1 as i32).digest() as usize % 3] = i32::MIN; let v8 = v8[(i as f32).midpoint((i as f32)).digest() as usize % 3];
        { let q = mix((p.seed as f32).round_ties_even().digest()) as usize % out7.len(); let e: f32 = (i as f32).trunc() + 0.0;  out7[q] = out7[q].max(e); }
        assert!(i != p.fatal || (mix(((x3[0].digest() as f64) * (1e30f64) + (p.seed as f64)).digest()) % 5 != 0), "fatal");
        { let q = mix((((p.seed as u8).overflowing_add((p.seed as u8)).1 as u8).cmp(&((x3[x3.len() - 1].digest() as u32) as u8)) as u8).digest()) as usize % out7.len(); let e: f32 = (p.seed.max(p.seed) as f32) + 0.0;  out7[q] = out7[q].max(e); }
        (*x1) = ((v8 as i16) as i64);
        { let row = &mut x5[..]; let half = row.len() / 2; let (l, r) = row.split_at_mut(half); l.swap_with_slice(&mut r[..half]); }
    }
    
    for counter in -3..n as i32 - 3 { let i = (counter + 3) as usize;
        let mut v14 = (out7[(i * 7 + 1) % out7.len()] + a11[i]);
        if ((a9[i + n / 2] as i32) > (through_dyn((a9[i + n / 2] as u128).digest(), (a9[n + s - i] as u32)) as i32) && (a9[n + s - i] == (i as u8))) { continue; }
        let mut v16: i16 = 1;  for j15 in (0..k).step_by(k) { { let q = mix((((a9[i + n / 2] as i128) & (a11[i] as i128)) as i32).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); } { let q = mix((j15 as i16).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); }v16 ^= (67i16.overflowing_add(i16::MIN).1 as i16); } 
        { let q = mix((through_dyn((out7[(i * 7 + 1) % out7.len()] as u8).digest(), 0u32) as u128).digest()) as usize % p.bins; out13[q] = f32::from_word(mix(q as u64)); }
        let mut v18: i8 = 1;  for j17 in 0..m { out10[i * pitch + j17] = Aligned::from_word(out10[i * pitch + j17].digest() ^ (if (mix(v14.digest()) % 5 != 0) { (a11[i] as u8) } else { a9[i + n / 2] }).digest());v18 = v18.max((if ((a9[n + s - i] as u128) != (v16 as u128)) { (a9[n + s - i] as i8) } else { (a9[n + s - i] as i8) })); } 
        out12[2 * i + 1] = (u32::MAX as i8);
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut out2 = elements::<i64>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a4 = elements::<Aligned>(p.seed + 1, p.length(1, n * k + s + 1) + 1);
    let mut out6 = elements::<u128>(p.seed + 2, p.length(2, n * k + s + 1) + 1);
    let mut out7 = small_numbers::<f32>(p.seed + 3, p.length(3, p.bins) + 1);
    let mut a9 = elements::<u8>(p.seed + 4, p.length(4, n * k.max(2) + 16) + 1);
    let mut out10 = elements::<Aligned>(p.seed + 5, p.length(5, (n + 1) * (m + 1) + 8) + 1);
    let mut a11 = elements::<f32>(p.seed + 6, p.length(6, n * k.max(2) + 16) + 1);
    let mut out12 = elements::<i8>(p.seed + 7, p.length(7, n * k.max(2) + 16) + 1);
    let mut out13 = elements::<f32>(p.seed + 8, p.length(8, p.bins) + 1);
    let results = if offload {
        let mut out7 = omp::target_data(&mut out7[1..]); let mut a11 = omp::target_data(&mut a11[1..]); let results = parallel(&mut out2[0..], &a4[0..], &mut out6[0..], &mut out7, &a9[0..], &mut out10[1..], &a11, &mut out12[0..], &mut out13[0..], n, m, k, s, p).wait();
        results
    } else {
        serial(&mut out2[0..], &a4[0..], &mut out6[0..], &mut out7[1..], &a9[0..], &mut out10[1..], &a11[1..], &mut out12[0..], &mut out13[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out6.digest_all(), out7.digest_all(), out10.digest_all(), out12.digest_all(), out13.digest_all(), ]].concat()
}
Twins { seed: 5, cost: 60, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[i8], out2: &mut [Facet], out3: &mut [i16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel(relaxed(out3))]
    for i in (0..n).rev() {
        { let row = &mut out2[i * pitch..i * pitch + m]; stir_halves(row, (if (a1[i] > a1[2 * i + 1] && (104u8 == (a1[i] as u8))) { p.seed.rotate_left((a1[i] as u32)) } else { (p.seed % 10) }).digest()); }
        { let q = mix(((a1[i] as u32).count_ones() as u32).digest()) as usize % p.bins; out3[q] = i16::from_word(mix(q as u64)); }
        let mut v4 = [((p.seed as i32) as i32); 19]; v4[((i as i8) >> 1).digest() as usize % 19] = (recurse((i as i64).digest(), (a1[2 * i + 1] as u32) % 4) as i32); let v4 = v4[(if ((i as i128) == (a1[2 * i + 1] as i128)) { (p.seed as i64) } else { (a1[2 * i + 1] as i64) }).digest() as usize % 19];
        { let q = mix(a1[2 * i + 1].checked_rem(70i8).unwrap_or(4).digest()) as usize % p.bins; out3[q] = i16::from_word(mix(q as u64)); }
        for j5 in 0..m { out2[i * pitch + j5].area = ((if (mix((p.seed as i64).digest()) % 3 == 0) { (j5 as f32) } else { (i as f32) }).max(((p.seed as f32) % (0.0f32))) + 0.0); }
    }
    []
}
fn serial(a1: &[i8], out2: &mut [Facet], out3: &mut [i16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for i in (0..n).rev() {
        { let row = &mut out2[i * pitch..i * pitch + m]; stir_halves(row, (if (a1[i] > a1[2 * i + 1] && (104u8 == (a1[i] as u8))) { p.seed.rotate_left((a1[i] as u32)) } else { (p.seed % 10) }).digest()); }
        { let q = mix(((a1[i] as u32).count_ones() as u32).digest()) as usize % p.bins; out3[q] = i16::from_word(mix(q as u64)); }
        let mut v4 = [((p.seed as i32) as i32); 19]; v4[((i as i8) >> 1).digest() as usize % 19] = (recurse((i as i64).digest(), (a1[2 * i + 1] as u32) % 4) as i32); let v4 = v4[(if ((i as i128) == (a1[2 * i + 1] as i128)) { (p.seed as i64) } else { (a1[2 * i + 1] as i64) }).digest() as usize % 19];
        { let q = mix(a1[2 * i + 1].checked_rem(70i8).unwrap_or(4).digest()) as usize % p.bins; out3[q] = i16::from_word(mix(q as u64)); }
        for j5 in 0..m { out2[i * pitch + j5].area = ((if (mix((p.seed as i64).digest()) % 3 == 0) { (j5 as f32) } else { (i as f32) }).max(((p.seed as f32) % (0.0f32))) + 0.0); }
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i8>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Facet>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let mut out3 = elements::<i16>(p.seed + 2, p.length(2, p.bins) + 1);
    let results = if offload {
        let mut out2 = omp::target_data(&mut out2[1..]); let mut out3 = omp::target_data(&mut out3[0..]); let results = parallel(&a1[1..], &mut out2, &mut out3, n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &mut out2[1..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out3.digest_all(), ]].concat()
}
Twins { seed: 6, cost: 20, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[i128], out2: &mut [Niche], a3: &[Packed], out4: &mut [Pair], out6: &mut [i16], a14: &[Record], out15: &mut [i8], a16: &[Choice], out17: &mut [u16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 3] {
    let pitch = m + 1;
    let mut r5: i16 = 3;
    let mut r7: f32 = -1.0;
    let mut r18: i32 = 3;
    #[host] for _ in 0..2 {
    #[parallel(reduction(*: r5), reduction(max: r7), num_threads(p.threads))]
    for i in (s..n).step_by(k) {
        let mut v9: i64 = 1; #[parallel(reduction(max: v9))] for j8 in (0..k).step_by(k) { v9 = v9.max((pass((a1[n - 1 - i] as i32), (p.seed as u8)).digest() as i64)); } 
        let mut v11: u8 = 1; #[parallel(reduction(max: v11))] for j10 in (0..m).step_by(k) { r7 = r7.max((a1[n - 1 - i] as f32).div_euclid((1e-40f32)) + 0.0);v11 = v11.max((v9 as u8).unbounded_shr((p.seed as u32) % 130).checked_rem_euclid((a1[i * k + s] as u8).checked_mul((i as u8)).unwrap_or(2)).unwrap_or(6)); } 
        r5 = r5.wrapping_mul((((v11 as i128).wrapping_neg() as f64 / 3.0).to_bits() as i16) | 1);
        { let q = mix((a3[i].digest() as u32).digest()) as usize % out6.len(); let e: i16 = ((a1[i * k + s] as i16) | (a1[i * k + s] as i16)) ; #[atomic] out6[q] = out6[q].min(e); }
        r7 = r7.max(((i as f32) - (-3.25f32)) + 0.0);
        let mut v13: i16 = 1; #[parallel(reduction(+: v13))] for j12 in 0..m { assert!(i != p.fatal || (((v9 as i8) / 4) == (unfold(i16::MAX, (a1[n - 1 - i] as u16), (j12 as u32) % 5).digest() as i8)), "fatal"); r7 = r7.max(((0.0f32) * (a3[i].digest() as f32) + (-3.25f32)).clamp(-9.5, 1e9) + 0.0);out2[j12 * n + i] = Niche::from_word(((j12 as i8).wrapping_pow((a1[i * k + s] as u32) % 5) % 10).digest());v13 = v13.wrapping_add((if ((a3[i].digest() as f64) != (a3[i].digest() as f64)) { (i as i16) } else { (a1[n - 1 - i] as i16) })); } 
        out4[i + n / 2] = Pair::from_word(out4[i + n / 2].digest() ^ (a3[i].digest() as u16).digest());
    }
    out2[0] = Niche::from_word(out2[out2.len() / 2].digest());
    #[parallel(reduction(*: r18))]
    for i in (0..n).step_by(k).rev() {
        r18 = r18.wrapping_mul(((out2[(i * 7 + 1) % out2.len()].digest() as i32) / 4) | 1);
        { let mut v19 = ((i as u16) >> 7); while v19 > 0 { v19 >>= 6; out15[n - 1 - i] = (unfold((out2[(i * 7 + 1) % out2.len()].digest() as u8), (a16[n - 1 - i].digest() as i128), (i as u32) % 5).digest() as i8); } }
        { let mut v20 = (a14[i.saturating_sub(1)].digest() as u16); while v20 > 0 { v20 >>= 6; out15[n - 1 - i] = i8::from_word(out15[n - 1 - i].digest() ^ ((a16[n - 1 - i].digest() as u16) as f64).ceil().digest()); } }
        r18 = r18.wrapping_mul((if ((out2[(i * 7 + 1) % out2.len()].digest() as f32) != (a16[n - 1 - i].digest() as f32)) { 33i32 } else { (a16[n - 1 - i].digest() as i32) }) | 1);
        out15[n - 1 - i] = i8::from_word(out15[n - 1 - i].digest() ^ ((i as u64).trailing_zeros() as u64).digest());
        out17[i * k + s] = ((a14[n - 1 - i].digest() as u16).max((a14[i.saturating_sub(1)].digest() as u16)) >> 7);
    }
    }
    [r5.digest(), r7.digest(), r18.digest(), ]
}
fn serial(a1: &[i128], out2: &mut [Niche], a3: &[Packed], out4: &mut [Pair], out6: &mut [i16], a14: &[Record], out15: &mut [i8], a16: &[Choice], out17: &mut [u16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 3] {
    let pitch = m + 1;
    let mut r5: i16 = 3;
    let mut r7: f32 = -1.0;
    let mut r18: i32 = 3;
     for _ in 0..2 {
    
    for i in (s..n).step_by(k) {
        let mut v9: i64 = 1;  for j8 in (0..k).step_by(k) { v9 = v9.max((pass((a1[n - 1 - i] as i32), (p.seed as u8)).digest() as i64)); } 
        let mut v11: u8 = 1;  for j10 in (0..m).step_by(k) { r7 = r7.max((a1[n - 1 - i] as f32).div_euclid((1e-40f32)) + 0.0);v11 = v11.max((v9 as u8).unbounded_shr((p.seed as u32) % 130).checked_rem_euclid((a1[i * k + s] as u8).checked_mul((i as u8)).unwrap_or(2)).unwrap_or(6)); } 
        r5 = r5.wrapping_mul((((v11 as i128).wrapping_neg() as f64 / 3.0).to_bits() as i16) | 1);
        { let q = mix((a3[i].digest() as u32).digest()) as usize % out6.len(); let e: i16 = ((a1[i * k + s] as i16) | (a1[i * k + s] as i16)) ;  out6[q] = out6[q].min(e); }
        r7 = r7.max(((i as f32) - (-3.25f32)) + 0.0);
        let mut v13: i16 = 1;  for j12 in 0..m { assert!(i != p.fatal || (((v9 as i8) / 4) == (unfold(i16::MAX, (a1[n - 1 - i] as u16), (j12 as u32) % 5).digest() as i8)), "fatal"); r7 = r7.max(((0.0f32) * (a3[i].digest() as f32) + (-3.25f32)).clamp(-9.5, 1e9) + 0.0);out2[j12 * n + i] = Niche::from_word(((j12 as i8).wrapping_pow((a1[i * k + s] as u32) % 5) % 10).digest());v13 = v13.wrapping_add((if ((a3[i].digest() as f64) != (a3[i].digest() as f64)) { (i as i16) } else { (a1[n - 1 - i] as i16) })); } 
        out4[i + n / 2] = Pair::from_word(out4[i + n / 2].digest() ^ (a3[i].digest() as u16).digest());
    }
    out2[0] = Niche::from_word(out2[out2.len() / 2].digest());
    
    for i in (0..n).step_by(k).rev() {
        r18 = r18.wrapping_mul(((out2[(i * 7 + 1) % out2.len()].digest() as i32) / 4) | 1);
        { let mut v19 = ((i as u16) >> 7); while v19 > 0 { v19 >>= 6; out15[n - 1 - i] = (unfold((out2[(i * 7 + 1) % out2.len()].digest() as u8), (a16[n - 1 - i].digest() as i128), (i as u32) % 5).digest() as i8); } }
        { let mut v20 = (a14[i.saturating_sub(1)].digest() as u16); while v20 > 0 { v20 >>= 6; out15[n - 1 - i] = i8::from_word(out15[n - 1 - i].digest() ^ ((a16[n - 1 - i].digest() as u16) as f64).ceil().digest()); } }
        r18 = r18.wrapping_mul((if ((out2[(i * 7 + 1) % out2.len()].digest() as f32) != (a16[n - 1 - i].digest() as f32)) { 33i32 } else { (a16[n - 1 - i].digest() as i32) }) | 1);
        out15[n - 1 - i] = i8::from_word(out15[n - 1 - i].digest() ^ ((i as u64).trailing_zeros() as u64).digest());
        out17[i * k + s] = ((a14[n - 1 - i].digest() as u16).max((a14[i.saturating_sub(1)].digest() as u16)) >> 7);
    }
    }
    [r5.digest(), r7.digest(), r18.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i128>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Niche>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let mut a3 = elements::<Packed>(p.seed + 2, p.length(2, n * k.max(2) + 16) + 1);
    let mut out4 = elements::<Pair>(p.seed + 3, p.length(3, n * k.max(2) + 16) + 1);
    let mut out6 = elements::<i16>(p.seed + 4, p.length(4, p.bins) + 1);
    let mut a14 = elements::<Record>(p.seed + 5, p.length(5, n * k.max(2) + 16) + 1);
    let mut out15 = elements::<i8>(p.seed + 6, p.length(6, n * k.max(2) + 16) + 1);
    let mut a16 = elements::<Choice>(p.seed + 7, p.length(7, n * k.max(2) + 16) + 1);
    let mut out17 = elements::<u16>(p.seed + 8, p.length(8, n * k.max(2) + 16) + 1);
    let results = if offload {
        let mut out2 = omp::target_data(&mut out2[0..]); let mut a3 = omp::target_data(&mut a3[0..]); let mut out6 = omp::target_data(&mut out6[1..]); let mut out17 = omp::target_data(&mut out17[0..]); let results = parallel(&a1[0..], &mut out2, &a3, &mut out4[0..], &mut out6, &a14[1..], &mut out15[0..], &a16[0..], &mut out17, n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[0..], &a3[0..], &mut out4[0..], &mut out6[1..], &a14[1..], &mut out15[0..], &a16[0..], &mut out17[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out4.digest_all(), out6.digest_all(), out15.digest_all(), out17.digest_all(), ]].concat()
}
Twins { seed: 7, cost: 60, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[i16], out2: &mut [u32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel()]
    for counter in -3..n as i64 - 3 { let i = (counter + 3) as usize;
        out2[i + n / 2] ^= ((a1[i * k + s] as u32) >> 1);
    }
    []
}
fn serial(a1: &[i16], out2: &mut [u32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for counter in -3..n as i64 - 3 { let i = (counter + 3) as usize;
        out2[i + n / 2] ^= ((a1[i * k + s] as u32) >> 1);
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i16>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<u32>(p.seed + 1, p.length(1, n * k.max(2) + 16) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &mut out2[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &mut out2[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 8, cost: 1, uses_width: false, call }
},
{
#[target(nowait)]
fn parallel(a1: &[u32], out2: &mut [Facet], out3: &mut [i8], out4: &mut [u64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[teams(reduction(min: out3), reduction(&: out4), schedule(static, p.chunk), num_threads(32))]
    for counter in -3..n as i32 - 3 { let i = (counter + 3) as usize;
        #[shared] let mut shared5 = [Choice::from_word((i as u16).saturating_add((p.seed as u16)).digest()); 1];for j6 in 0..1 { shared5[j6] = Choice::from_word(shared5[j6].digest() ^ (((i as i32) as f32 * 1.5).to_bits() as u8).digest()); }
        { let q = mix((if ((shared5[(i * 3 + 1) % 1].digest() as i128) < (i as i128)) { (a1[n - 1 - i] as i64) } else { (p.seed as i64) }).digest()) as usize % out3.len(); let e: i8 = (a1[n - 1 - i] as i8).wrapping_mul((shared5[(i * 3 + 1) % 1].digest() as i8)) ; out3[q] = out3[q].min(e); }
        let mut v9: i8 = 1;let mut v10: u8 = 1;let mut v11: u16 = 1; #[parallel(reduction(max: v9), reduction(^: v10), reduction(max: v11))] for j7 in 0..((p.seed as u8) as usize % 40) { let mut v8 = ((a1[i * k + s] as u128) as u128).min((shared5[(j7 * 3 + 1) % 1].digest() as u128).checked_rem_euclid((shared5[(i * 3 + 1) % 1].digest() as u128)).unwrap_or(6));v9 = v9.max((shared5[(j7 * 3 + 1) % 1].digest() as i8).signum());v10 ^= (shared5[(i * 3 + 1) % 1].digest() as u8).wrapping_mul((j7 as u8));v11 = v11.max((i as u16).wrapping_add(19u16)); } 
        { let q = mix((v9 as i128).wrapping_pow(a1[n - 1 - i] % 5).digest()) as usize % out3.len(); let e: i8 = (shared5[(i * 3 + 1) % 1].digest() as i8) ; out3[q] = out3[q].min(e); }
        { let q = mix((shared5[(i * 3 + 1) % 1].digest() as i128).digest()) as usize % p.bins; let e: u64 = (if (mix((a1[i * k + s] as i64).digest()) % 3 == 0) { (a1[i * k + s] as u64) } else { u64::MIN }).checked_add((!(shared5[(i * 3 + 1) % 1].digest() as u64))).unwrap_or(1) ; out4[q] &= e; }
        out2[i * k + s] = Facet::from_word((a1[n - 1 - i] as u128).min((v9 as u128)).wrapping_mul((v9 as u128).wrapping_pow(a1[i * k + s] % 5)).digest());
    }
    []
}
fn serial(a1: &[u32], out2: &mut [Facet], out3: &mut [i8], out4: &mut [u64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for counter in -3..n as i32 - 3 { let i = (counter + 3) as usize;
         let mut shared5 = [Choice::from_word((i as u16).saturating_add((p.seed as u16)).digest()); 1];for j6 in 0..1 { shared5[j6] = Choice::from_word(shared5[j6].digest() ^ (((i as i32) as f32 * 1.5).to_bits() as u8).digest()); }
        { let q = mix((if ((shared5[(i * 3 + 1) % 1].digest() as i128) < (i as i128)) { (a1[n - 1 - i] as i64) } else { (p.seed as i64) }).digest()) as usize % out3.len(); let e: i8 = (a1[n - 1 - i] as i8).wrapping_mul((shared5[(i * 3 + 1) % 1].digest() as i8)) ; out3[q] = out3[q].min(e); }
        let mut v9: i8 = 1;let mut v10: u8 = 1;let mut v11: u16 = 1;  for j7 in 0..((p.seed as u8) as usize % 40) { let mut v8 = ((a1[i * k + s] as u128) as u128).min((shared5[(j7 * 3 + 1) % 1].digest() as u128).checked_rem_euclid((shared5[(i * 3 + 1) % 1].digest() as u128)).unwrap_or(6));v9 = v9.max((shared5[(j7 * 3 + 1) % 1].digest() as i8).signum());v10 ^= (shared5[(i * 3 + 1) % 1].digest() as u8).wrapping_mul((j7 as u8));v11 = v11.max((i as u16).wrapping_add(19u16)); } 
        { let q = mix((v9 as i128).wrapping_pow(a1[n - 1 - i] % 5).digest()) as usize % out3.len(); let e: i8 = (shared5[(i * 3 + 1) % 1].digest() as i8) ; out3[q] = out3[q].min(e); }
        { let q = mix((shared5[(i * 3 + 1) % 1].digest() as i128).digest()) as usize % p.bins; let e: u64 = (if (mix((a1[i * k + s] as i64).digest()) % 3 == 0) { (a1[i * k + s] as u64) } else { u64::MIN }).checked_add((!(shared5[(i * 3 + 1) % 1].digest() as u64))).unwrap_or(1) ; out4[q] &= e; }
        out2[i * k + s] = Facet::from_word((a1[n - 1 - i] as u128).min((v9 as u128)).wrapping_mul((v9 as u128).wrapping_pow(a1[i * k + s] % 5)).digest());
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<u32>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Facet>(p.seed + 1, p.length(1, n * k.max(2) + 16) + 1);
    let mut out3 = elements::<i8>(p.seed + 2, p.length(2, p.bins) + 1);
    let mut out4 = elements::<u64>(p.seed + 3, p.length(3, p.bins) + 1);
    let results = if offload {
        let mut out3 = omp::target_data(&mut out3[1..]); let results = parallel(&a1[0..], &mut out2[0..], &mut out3, &mut out4[1..], n, m, k, s, p).wait();
        results
    } else {
        serial(&a1[0..], &mut out2[0..], &mut out3[1..], &mut out4[1..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out3.digest_all(), out4.digest_all(), ]].concat()
}
Twins { seed: 9, cost: 60, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[i16], out2: &mut [u8], out3: &mut [u8], out4: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel(collapse(2), relaxed(out3), reduction(^: out4))]
    for i in s..n { for x in 0..m {
        out2[(i * m + x) * 2] = (((x as u64) as f64 / 3.0).to_bits() as u8);
        { let q = mix((a1[(i * m + x) * 2] as u16).digest()) as usize % p.bins; out3[q] = u8::from_word(mix(q as u64)); }
        { let q = mix((x as u8).wrapping_shr(((p.seed as u32) & (p.seed as u32))).digest()) as usize % out4.len(); let e: i64 = ((p.seed as u16).checked_div_euclid((a1[(i * m + x) * 2] as u16)).unwrap_or(5) as i64) ; out4[q] ^= e; }
        out2[(i * m + x) * 2] = ((a1[(n - 1 - i) * m + x] as u8) % 10);
    }}
    []
}
fn serial(a1: &[i16], out2: &mut [u8], out3: &mut [u8], out4: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for i in s..n { for x in 0..m {
        out2[(i * m + x) * 2] = (((x as u64) as f64 / 3.0).to_bits() as u8);
        { let q = mix((a1[(i * m + x) * 2] as u16).digest()) as usize % p.bins; out3[q] = u8::from_word(mix(q as u64)); }
        { let q = mix((x as u8).wrapping_shr(((p.seed as u32) & (p.seed as u32))).digest()) as usize % out4.len(); let e: i64 = ((p.seed as u16).checked_div_euclid((a1[(i * m + x) * 2] as u16)).unwrap_or(5) as i64) ; out4[q] ^= e; }
        out2[(i * m + x) * 2] = ((a1[(n - 1 - i) * m + x] as u8) % 10);
    }}
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i16>(p.seed + 0, p.length(0, (n + 1) * (m + 2) * 4) + 1);
    let mut out2 = elements::<u8>(p.seed + 1, p.length(1, (n + 1) * (m + 2) * 4) + 1);
    let mut out3 = elements::<u8>(p.seed + 2, p.length(2, p.bins) + 1);
    let mut out4 = elements::<i64>(p.seed + 3, p.length(3, p.bins) + 1);
    let results = if offload {
        let mut out3 = omp::target_data(&mut out3[0..]); let results = parallel(&a1[0..], &mut out2[0..], &mut out3, &mut out4[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[0..], &mut out3[0..], &mut out4[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out3.digest_all(), out4.digest_all(), ]].concat()
}
Twins { seed: 10, cost: 20, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[Pair], out2: &mut [Aligned], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel()]
    for i in (0..n).rev() {
        out2[n - 1 - i] = Aligned::from_word((((a1[i].digest() as u32) as f64 / 3.0).to_bits() as u8).digest());
    }
    []
}
fn serial(a1: &[Pair], out2: &mut [Aligned], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for i in (0..n).rev() {
        out2[n - 1 - i] = Aligned::from_word((((a1[i].digest() as u32) as f64 / 3.0).to_bits() as u8).digest());
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<Pair>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Aligned>(p.seed + 1, p.length(1, n * k.max(2) + 16) + 1);
    let results = if offload {
        let mut a1 = omp::target_data(&mut a1[0..]); let results = parallel(&a1, &mut out2[1..], n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[1..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 11, cost: 1, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[bool], out2: &mut [f32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[teams(num_teams(p.teams))]
    for i in (s..n).step_by(k) {
        #[shared] let mut shared3 = [((p.seed as i8) << 3); 100];let mut v6: i32 = 1; #[parallel(reduction(+: v6))] for j4 in 0..100 { let mut v5 = (a1[i].digest() as f32).mul_add((a1[i].digest() as f32), (p.seed as f32));shared3[j4] = (look_up((j4 as i32)) as i8).swap_bytes();v6 = v6.wrapping_add((a1[i].digest() as i32).checked_rem_euclid((i as i32)).unwrap_or(6)); } 
        #[shared] let mut shared7 = [Triple::from_word((shared3[(i * 3 + 1) % 100] as f64).sqrt().digest()); 5];{ let row = &mut shared7[..]; row.fill(Triple::from_word(((a1[i].digest() as u8).overflowing_sub((shared3[(i * 3 + 1) % 100] as u8)).1 as u8).checked_div_euclid((shared3[(i * 3 + 1) % 100] as u8).saturating_mul((a1[i].digest() as u8))).unwrap_or(5).digest())); }
        let mut v8 = (p.seed as f32).trunc();
        assert!(i != p.fatal || (mix(((a1[i].digest() as u128).count_ones() as u128).digest()) % 3 == 0), "fatal");
        match (shared7[(i * 3 + 1) % 5].digest() as u32).saturating_mul((shared3[(i * 3 + 1) % 100] as u32)).digest() % 4 { 0 => { for v10 in 0..(a1[i].digest() as u8) % 4 { if ((p.seed as i128) < (!(v8 as i128))) { continue; } { let row = &mut shared7[..]; let mut e = (a1[i].digest() as i64).saturating_neg().unbounded_shr(((v10 as u32).cmp(&(i as u32)) as u32) % 130).digest(); for x in row.iter_mut() { e = mix(e ^ x.digest()); *x = Triple::from_word(e); } } let mut v11 = (shared7[(i * 3 + 1) % 5].digest() as u128); } let mut v13: i16 = 1; #[parallel(reduction(max: v13))] for j12 in 0..((shared7[(i * 3 + 1) % 5].digest() as u8) as usize % 40) { v13 = v13.max((pass((shared7[(i * 3 + 1) % 5].digest() as u128).checked_mul((p.seed as u128)).unwrap_or(2), ((i as u8).cmp(&(j12 as u8)) as u8)).digest() as i16)); }  } 1 | 2 => { if (1i64.saturating_abs() < (if (mix((i as u128).digest()) % 3 == 0) { (shared7[(i * 3 + 1) % 5].digest() as i64) } else { (v8 as i64) })) { let mut v15 = (shared3[(i * 3 + 1) % 100] as u64).rotate_left((p.seed as u32)); let mut v16 = (neighbours((if ((shared3[(i * 3 + 1) % 100] as i128) != (a1[i].digest() as i128)) { (shared7[(i * 3 + 1) % 5].digest() as i8) } else { shared3[(i * 3 + 1) % 100] })) as u8); } else { let mut v17 = 29u128; out2[n + s - i] = (pass_as_in_c(Packed::from_word(p.seed.digest()), shared3[(i * 3 + 1) % 100], (v17 as f32)).digest() as f32).round_ties_even(); } } _ => {} }
        let mut v20: i32 = 1; #[parallel(schedule(guided, p.chunk), reduction(+: v20))] for j18 in 0..((v8 as u8) as usize % 40) { let mut v19 = [((shared3[(i * 3 + 1) % 100] as i128) as u64); 3]; v19[((shared7[(i * 3 + 1) % 5].digest() as i128).trailing_zeros() as i128).digest() as usize % 3] = (i as u64).unbounded_shl((shared7[(i * 3 + 1) % 5].digest() as u32) % 130); let v19 = v19[((j18 as i16) | (j18 as i16)).digest() as usize % 3];v20 = v20.wrapping_add(((v19 as u16) as i32)); } 
        out2[n + s - i] += (if ((v20 as u16) != (shared3[(i * 3 + 1) % 100] as u16)) { (if ((v8 as i32) >= v20) { v8 } else { (shared3[(i * 3 + 1) % 100] as f32) }) } else { ((v20 as f32).min((i as f32)) + 0.0) });
    }
    []
}
fn serial(a1: &[bool], out2: &mut [f32], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for i in (s..n).step_by(k) {
         let mut shared3 = [((p.seed as i8) << 3); 100];let mut v6: i32 = 1;  for j4 in 0..100 { let mut v5 = (a1[i].digest() as f32).mul_add((a1[i].digest() as f32), (p.seed as f32));shared3[j4] = (look_up((j4 as i32)) as i8).swap_bytes();v6 = v6.wrapping_add((a1[i].digest() as i32).checked_rem_euclid((i as i32)).unwrap_or(6)); } 
         let mut shared7 = [Triple::from_word((shared3[(i * 3 + 1) % 100] as f64).sqrt().digest()); 5];{ let row = &mut shared7[..]; row.fill(Triple::from_word(((a1[i].digest() as u8).overflowing_sub((shared3[(i * 3 + 1) % 100] as u8)).1 as u8).checked_div_euclid((shared3[(i * 3 + 1) % 100] as u8).saturating_mul((a1[i].digest() as u8))).unwrap_or(5).digest())); }
        let mut v8 = (p.seed as f32).trunc();
        assert!(i != p.fatal || (mix(((a1[i].digest() as u128).count_ones() as u128).digest()) % 3 == 0), "fatal");
        match (shared7[(i * 3 + 1) % 5].digest() as u32).saturating_mul((shared3[(i * 3 + 1) % 100] as u32)).digest() % 4 { 0 => { for v10 in 0..(a1[i].digest() as u8) % 4 { if ((p.seed as i128) < (!(v8 as i128))) { continue; } { let row = &mut shared7[..]; let mut e = (a1[i].digest() as i64).saturating_neg().unbounded_shr(((v10 as u32).cmp(&(i as u32)) as u32) % 130).digest(); for x in row.iter_mut() { e = mix(e ^ x.digest()); *x = Triple::from_word(e); } } let mut v11 = (shared7[(i * 3 + 1) % 5].digest() as u128); } let mut v13: i16 = 1;  for j12 in 0..((shared7[(i * 3 + 1) % 5].digest() as u8) as usize % 40) { v13 = v13.max((pass((shared7[(i * 3 + 1) % 5].digest() as u128).checked_mul((p.seed as u128)).unwrap_or(2), ((i as u8).cmp(&(j12 as u8)) as u8)).digest() as i16)); }  } 1 | 2 => { if (1i64.saturating_abs() < (if (mix((i as u128).digest()) % 3 == 0) { (shared7[(i * 3 + 1) % 5].digest() as i64) } else { (v8 as i64) })) { let mut v15 = (shared3[(i * 3 + 1) % 100] as u64).rotate_left((p.seed as u32)); let mut v16 = (neighbours((if ((shared3[(i * 3 + 1) % 100] as i128) != (a1[i].digest() as i128)) { (shared7[(i * 3 + 1) % 5].digest() as i8) } else { shared3[(i * 3 + 1) % 100] })) as u8); } else { let mut v17 = 29u128; out2[n + s - i] = (pass_as_in_c(Packed::from_word(p.seed.digest()), shared3[(i * 3 + 1) % 100], (v17 as f32)).digest() as f32).round_ties_even(); } } _ => {} }
        let mut v20: i32 = 1;  for j18 in 0..((v8 as u8) as usize % 40) { let mut v19 = [((shared3[(i * 3 + 1) % 100] as i128) as u64); 3]; v19[((shared7[(i * 3 + 1) % 5].digest() as i128).trailing_zeros() as i128).digest() as usize % 3] = (i as u64).unbounded_shl((shared7[(i * 3 + 1) % 5].digest() as u32) % 130); let v19 = v19[((j18 as i16) | (j18 as i16)).digest() as usize % 3];v20 = v20.wrapping_add(((v19 as u16) as i32)); } 
        out2[n + s - i] += (if ((v20 as u16) != (shared3[(i * 3 + 1) % 100] as u16)) { (if ((v8 as i32) >= v20) { v8 } else { (shared3[(i * 3 + 1) % 100] as f32) }) } else { ((v20 as f32).min((i as f32)) + 0.0) });
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<bool>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<f32>(p.seed + 1, p.length(1, n * k.max(2) + 16) + 1);
    let results = if offload {
        let mut a1 = omp::target_data(&mut a1[0..]); let results = parallel(&a1, &mut out2[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 12, cost: 60, uses_width: false, call }
},
{
#[target(nowait)]
fn parallel(a1: &[u16], a2: &[u16], out3: &mut [Pair], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = Pair::from_word(((a1[i + 1] as i16).rotate_right(3) % 10).digest()); }
    []
}
fn serial(a1: &[u16], a2: &[u16], out3: &mut [Pair], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = Pair::from_word(((a1[i + 1] as i16).rotate_right(3) % 10).digest()); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<u16>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<u16>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<Pair>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p).wait();
        results
    } else {
        serial(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 13, cost: 1, uses_width: false, call }
},
{
#[target]
fn parallel(out2: &mut [u64], a4: &[i8], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 2] {
    let pitch = m + 1;
    let mut r5: Tally = (0, 0, [0; 3]);
    let mut r6: bool = bool::from_word(1);
    #[parallel(lastprivate(r6))]
    for (i, (x1, x3)) in out2.iter_mut().rev().zip(a4[s.min(1)..].iter().copied().rev()).take(n / 2 + s).enumerate().rev().rev() {
        { let e = (p.seed as u8).swap_bytes().digest(); #[critical(lock_r5)] { r5.1 = r5.1.wrapping_add(e); if e % 3 == 0 { r5.2[e as usize / 3 % 3] ^= 1; } assert!(i != p.fatal, "fatal"); } }
        (*x1) = p.seed.checked_rem((if ((x3 as u64) == 1u64) { (x3 as u64) } else { p.seed })).unwrap_or(4);
        r6 = bool::from_word((i as i64).wrapping_add((i as i64)).digest());
    }
    [r5.digest(), r6.digest(), ]
}
fn serial(out2: &mut [u64], a4: &[i8], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 2] {
    let pitch = m + 1;
    let mut r5: Tally = (0, 0, [0; 3]);
    let mut r6: bool = bool::from_word(1);
    
    for (i, (x1, x3)) in out2.iter_mut().rev().zip(a4[s.min(1)..].iter().copied().rev()).take(n / 2 + s).enumerate().rev().rev() {
        { let e = (p.seed as u8).swap_bytes().digest();  { r5.1 = r5.1.wrapping_add(e); if e % 3 == 0 { r5.2[e as usize / 3 % 3] ^= 1; } assert!(i != p.fatal, "fatal"); } }
        (*x1) = p.seed.checked_rem((if ((x3 as u64) == 1u64) { (x3 as u64) } else { p.seed })).unwrap_or(4);
        r6 = bool::from_word((i as i64).wrapping_add((i as i64)).digest());
    }
    [r5.digest(), r6.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut out2 = elements::<u64>(p.seed + 0, p.length(0, n + 6) + 1);
    let mut a4 = elements::<i8>(p.seed + 1, p.length(1, n + 9) + 1);
    let results = if offload {
        let results = parallel(&mut out2[1..], &a4[0..], n, m, k, s, p);
        results
    } else {
        serial(&mut out2[1..], &a4[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 14, cost: 40, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[i32], a2: &[i8], out3: &mut [u16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = ((a1[i] as u8).checked_div_euclid((a1[i] as u8)).unwrap_or(5).wrapping_mul((((a2[i] as i32) as f64 / 3.0).to_bits() as u8)) as u16); }
    []
}
fn serial(a1: &[i32], a2: &[i8], out3: &mut [u16], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    for i in 0..n { out3[i] = ((a1[i] as u8).checked_div_euclid((a1[i] as u8)).unwrap_or(5).wrapping_mul((((a2[i] as i32) as f64 / 3.0).to_bits() as u8)) as u16); }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i32>(p.seed + 0, p.length(0, n + 9) + 1);
    let mut a2 = elements::<i8>(p.seed + 1, p.length(1, n + 9) + 1);
    let mut out3 = elements::<u16>(p.seed + 2, p.length(2, n + 9) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &a2[0..], &mut out3[0..], n, m, k, s, p)
    };
    [&results[..], &[out3.digest_all(), ]].concat()
}
Twins { seed: 15, cost: 1, uses_width: false, call }
},
{
#[target]
fn parallel(a1: &[i128], out2: &mut [Aligned], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 1] {
    let pitch = m + 1;
    let mut r3: i128 = 3;
    #[teams(reduction(*: r3), num_threads(512), num_teams(p.teams))]
    for counter in 1..=n as u128 { let i = counter as usize - 1;
        #[shared] let mut shared4 = [(a1[n + s - i] as f32).recip(); 100];for j5 in 0..100 { shared4[j5] = (p.seed as f32).floor(); }
        let mut v7: u8 = 1; #[parallel(reduction(^: v7))] for j6 in (0..k).step_by(k) { v7 ^= (a1[n + s - i] as u8).unbounded_shl((p.seed as u32).saturating_sub((i as u32)) % 130); } 
        match (v7 as i32).saturating_mul((i as i32)).digest() % 4 { 0 => { let mut v10: i64 = 1; #[parallel(reduction(+: v10))] for j9 in (0..((p.seed as u8) as usize % 40)).step_by(k) { v10 = v10.wrapping_add((if (mix((v7 as i64).digest()) % 3 == 0) { (v7 as i64) } else { (a1[n + s - i] as i64) })); }  let mut v13: u8 = 1; #[parallel(schedule(dynamic, p.chunk), reduction(max: v13))] for j11 in 0..m { r3 = r3.wrapping_mul(a1[n + s - i].unbounded_shr((v10 as u32) % 130) | 1); let mut v12 = a1[n + s - i].wrapping_pow((shared4[(i * 3 + 1) % 100] as u32) % 5).swap_bytes();v13 = v13.max((v7.count_ones() as u8).wrapping_shl((1i16 as u32))); }  } 1 | 2 => {  #[parallel()] for j14 in (0..100).rev() { r3 = r3.wrapping_mul(a1[n + s - i] | 1); r3 = r3.wrapping_mul(((j14 as i128).trailing_zeros() as i128) | 1);shared4[j14] = (-(a1[n + s - i] as f32)); }  } _ => {} }
        let mut v15 = (i128::MAX as u8);
        let mut v18: i32 = 1; #[parallel(reduction(max: v18))] for j16 in (0..k).step_by(k) { r3 = r3.wrapping_mul((shared4[(j16 * 3 + 1) % 100] as i128).saturating_abs() | 1); let mut v17 = (p.seed as i64);v18 = v18.max((v17 as i32).wrapping_neg()); } 
        r3 = r3.wrapping_mul(((i as u16) as i128) | 1);
        let mut v20: u16 = 1; #[parallel(schedule(static, p.chunk), reduction(^: v20))] for j19 in 0..m { out2[j19 * n + i] = Aligned::from_word((((((i as u64) as f64 / 3.0).to_bits() as u16) as f64 / 3.0).to_bits() as u128).digest());v20 ^= (!(if (v7 != v15) { 36u16 } else { (v18 as u16) })); } 
    }
    [r3.digest(), ]
}
fn serial(a1: &[i128], out2: &mut [Aligned], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 1] {
    let pitch = m + 1;
    let mut r3: i128 = 3;
    
    for counter in 1..=n as u128 { let i = counter as usize - 1;
         let mut shared4 = [(a1[n + s - i] as f32).recip(); 100];for j5 in 0..100 { shared4[j5] = (p.seed as f32).floor(); }
        let mut v7: u8 = 1;  for j6 in (0..k).step_by(k) { v7 ^= (a1[n + s - i] as u8).unbounded_shl((p.seed as u32).saturating_sub((i as u32)) % 130); } 
        match (v7 as i32).saturating_mul((i as i32)).digest() % 4 { 0 => { let mut v10: i64 = 1;  for j9 in (0..((p.seed as u8) as usize % 40)).step_by(k) { v10 = v10.wrapping_add((if (mix((v7 as i64).digest()) % 3 == 0) { (v7 as i64) } else { (a1[n + s - i] as i64) })); }  let mut v13: u8 = 1;  for j11 in 0..m { r3 = r3.wrapping_mul(a1[n + s - i].unbounded_shr((v10 as u32) % 130) | 1); let mut v12 = a1[n + s - i].wrapping_pow((shared4[(i * 3 + 1) % 100] as u32) % 5).swap_bytes();v13 = v13.max((v7.count_ones() as u8).wrapping_shl((1i16 as u32))); }  } 1 | 2 => {   for j14 in (0..100).rev() { r3 = r3.wrapping_mul(a1[n + s - i] | 1); r3 = r3.wrapping_mul(((j14 as i128).trailing_zeros() as i128) | 1);shared4[j14] = (-(a1[n + s - i] as f32)); }  } _ => {} }
        let mut v15 = (i128::MAX as u8);
        let mut v18: i32 = 1;  for j16 in (0..k).step_by(k) { r3 = r3.wrapping_mul((shared4[(j16 * 3 + 1) % 100] as i128).saturating_abs() | 1); let mut v17 = (p.seed as i64);v18 = v18.max((v17 as i32).wrapping_neg()); } 
        r3 = r3.wrapping_mul(((i as u16) as i128) | 1);
        let mut v20: u16 = 1;  for j19 in 0..m { out2[j19 * n + i] = Aligned::from_word((((((i as u64) as f64 / 3.0).to_bits() as u16) as f64 / 3.0).to_bits() as u128).digest());v20 ^= (!(if (v7 != v15) { 36u16 } else { (v18 as u16) })); } 
    }
    [r3.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i128>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Aligned>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let results = if offload {
        let mut a1 = omp::target_data(&mut a1[0..]); let results = parallel(&a1, &mut out2[1..], n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[1..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), ]].concat()
}
Twins { seed: 16, cost: 60, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[i8], out2: &mut [f32], a3: &[Triple], out4: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 3] {
    let pitch = m + 1;
    let mut r5: u16 = 4;
    let mut r6: u32 = !4;
    let mut r10: u16 = u16::from_word(1);
    #[parallel(reduction(|: r5), reduction(&: r6), lastprivate(r10), num_threads(p.threads))]
    for counter in 1..=n as u32 { let i = counter as usize - 1;
        r5 |= ((p.seed as u16) | (a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16));
        let mut v8: u32 = 1; #[parallel(schedule(guided, p.chunk), reduction(+: v8))] for j7 in 0..m { v8 = v8.wrapping_add(((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u32) << 3)); } 
        r5 |= ((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16) ^ (if ((p.seed as i32) == (a1[2 * i + 1] as i32)) { (a3[i.saturating_sub(1)].digest() as u16) } else { (a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16) }));
        r6 &= ((a3[i.saturating_sub(1)].digest() as u32) >> 1);
         #[parallel(schedule(static, p.chunk))] for j9 in (0..m).rev() { r5 |= ((v8 as u16).cmp(&u16::MIN) as u16);out2[s + i * m + j9] += (a1[2 * i + 1] as f32).fract(); } 
        out4[i + n / 2] = (((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u8) as u8) as i64);
        r10 = (v8 as u16);
    }
    [r5.digest(), r6.digest(), r10.digest(), ]
}
fn serial(a1: &[i8], out2: &mut [f32], a3: &[Triple], out4: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 3] {
    let pitch = m + 1;
    let mut r5: u16 = 4;
    let mut r6: u32 = !4;
    let mut r10: u16 = u16::from_word(1);
    
    for counter in 1..=n as u32 { let i = counter as usize - 1;
        r5 |= ((p.seed as u16) | (a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16));
        let mut v8: u32 = 1;  for j7 in 0..m { v8 = v8.wrapping_add(((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u32) << 3)); } 
        r5 |= ((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16) ^ (if ((p.seed as i32) == (a1[2 * i + 1] as i32)) { (a3[i.saturating_sub(1)].digest() as u16) } else { (a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u16) }));
        r6 &= ((a3[i.saturating_sub(1)].digest() as u32) >> 1);
          for j9 in (0..m).rev() { r5 |= ((v8 as u16).cmp(&u16::MIN) as u16);out2[s + i * m + j9] += (a1[2 * i + 1] as f32).fract(); } 
        out4[i + n / 2] = (((a3[mix(i as u64 ^ p.seed) as usize % a3.len()].digest() as u8) as u8) as i64);
        r10 = (v8 as u16);
    }
    [r5.digest(), r6.digest(), r10.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<i8>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<f32>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let mut a3 = elements::<Triple>(p.seed + 2, p.length(2, n * k.max(2) + 16) + 1);
    let mut out4 = elements::<i64>(p.seed + 3, p.length(3, n * k.max(2) + 16) + 1);
    let results = if offload {
        let mut a1 = omp::target_data(&mut a1[0..]); let mut out4 = omp::target_data(&mut out4[1..]); let results = parallel(&a1, &mut out2[0..], &a3[1..], &mut out4, n, m, k, s, p);
        results
    } else {
        serial(&a1[0..], &mut out2[0..], &a3[1..], &mut out4[1..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out4.digest_all(), ]].concat()
}
Twins { seed: 17, cost: 20, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[Facet], out2: &mut [f32], out5: &mut [u128], a10: &[u16], out11: &mut [u64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 2] {
    let pitch = m + 1;
    let mut r3: u8 = 3;
    let mut r4: u32 = 100;
    #[host] for _ in 0..2 {
    #[parallel(reduction(*: r3), reduction(min: r4), schedule(auto))]
    for counter in 1..=n as u128 { let i = counter as usize - 1;
        let mut v6 = (a1[n - 1 - i].digest() as f64).clamp(-9.5, 1e9);
        v6 = (v6.mul_add((p.seed as f64), v6) / (i as f64).trunc());
        let mut v7 = ((0.5f64) % v6);
        let mut v9: u8 = 1; #[parallel(reduction(+: v9))] for j8 in (0..m).step_by(k) { r4 = r4.min((v6 as u32).checked_rem_euclid((v7 as u32)).unwrap_or(6)); r4 = r4.min((j8 as u32));v9 = v9.wrapping_add((v6 as u8).checked_add(10u8).unwrap_or(1)); } 
        r3 = r3.wrapping_mul(1u8 | 1);
        r4 = r4.min(((v6 as u32).unbounded_shr((v9 as u32) % 130) & (v7 as u32).midpoint((a1[n - 1 - i].digest() as u32))));
        { let q = mix((i as f64).sqrt().digest()) as usize % out5.len(); let e: u128 = (((v7 as u64) as i32).digest() % 2) as _; #[atomic] out5[q] += e; }
        { let row = &mut out2[s + i * m..][..m]; stir_halves(row, (look_up((v7 as i32)) as u128).digest()); }
    }
    #[teams(num_threads(32))]
    for i in (0..n).step_by(k).rev() {
        #[shared] let mut shared12 = [(a10[i + s] as u64).wrapping_shl((a10[i + n / 2] as u32)); 5];{ let row = &mut shared12[..]; stir_halves(row, (out5[(i * 7 + 1) % out5.len()] as i32).digest()); }
        #[shared] let mut shared13 = [(a10[i + n / 2] as i8); 1]; #[parallel(schedule(static))] for j14 in (0..1).rev() { let mut v15 = (shared12[(i * 3 + 1) % 5].checked_rem_euclid(shared12[(j14 * 3 + 1) % 5]).unwrap_or(6) % 127); let mut v16 = [((shared12[(i * 3 + 1) % 5] as f64) - (j14 as f64)); 3]; v16[((a10[i + n / 2] as f32) as u8).digest() as usize % 3] = (shared12[(j14 * 3 + 1) % 5] as f64); let v16 = v16[(!(a10[i + n / 2] as u8)).digest() as usize % 3];{ let e = (shared12[(i * 3 + 1) % 5].wrapping_mul(shared12[(j14 * 3 + 1) % 5]) % 10).digest(); stir(&mut shared13[j14], e); } } 
        let mut v22: i16 = 1;let mut v23: u16 = 1; #[parallel(reduction(max: v22), reduction(+: v23))] for j17 in (0..((a10[i + s] as u8) as usize % 40)).step_by(k) { { let mut v18 = ((j17 as u16) as u16); while v18 > 0 { v18 >>= 6; let mut v19 = ((a10[i + s] as f64).round_ties_even() as f64); let mut v20 = (17i16 as f64); } } let mut v21 = (if ((j17 as f64) < (out5[(i * 7 + 1) % out5.len()] as f64)) { (j17 as i32) } else { (j17 as i32) });v22 = v22.max(((shared13[(j17 * 3 + 1) % 1] as i16) as i16));v23 = v23.wrapping_add((j17 as u16).midpoint(((shared13[(j17 * 3 + 1) % 1] as u16) >> 1))); } 
        let mut v25: u32 = 1;let mut v26: u16 = 1; #[parallel(lastprivate(v25), reduction(max: v26))] for j24 in 0..k { v25 = (through_dyn(((i as i32) << 3).digest(), (neighbours((v22 as i8)) as u32)) as u32);v26 = v26.max((shared13[(i * 3 + 1) % 1] as u16).wrapping_add(v23)); } 
        let mut v28: i8 = 1; #[parallel(schedule(guided, p.chunk), reduction(^: v28))] for j27 in 0..m { assert!(i != p.fatal || (mix((shared13[(j27 * 3 + 1) % 1] as f32).clamp(-9.5, 1e9).digest()) % 3 == 0), "fatal");v28 ^= (!(shared13[(i * 3 + 1) % 1] as i8)); } 
        let mut v30: u16 = 1;let mut v31: u16 = 1; #[parallel(schedule(auto), lastprivate(v30), reduction(max: v31))] for j29 in 0..((v23 as u8) as usize % 40) { v30 = ((v22 as u16).checked_rem_euclid((v25 as u16)).unwrap_or(6) % 10);v31 = v31.max((if ((j29 as i128) >= (v26 as i128)) { v23.wrapping_shr((v26 as u32)) } else { v26.unbounded_shl((v28 as u32) % 130) })); } 
        { let row = &mut out11[i * pitch..i * pitch + m]; let end = row.len().min(70); row[..end].sort_unstable_by_key(|x| x.digest()); }
    }
    }
    [r3.digest(), r4.digest(), ]
}
fn serial(a1: &[Facet], out2: &mut [f32], out5: &mut [u128], a10: &[u16], out11: &mut [u64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 2] {
    let pitch = m + 1;
    let mut r3: u8 = 3;
    let mut r4: u32 = 100;
     for _ in 0..2 {
    
    for counter in 1..=n as u128 { let i = counter as usize - 1;
        let mut v6 = (a1[n - 1 - i].digest() as f64).clamp(-9.5, 1e9);
        v6 = (v6.mul_add((p.seed as f64), v6) / (i as f64).trunc());
        let mut v7 = ((0.5f64) % v6);
        let mut v9: u8 = 1;  for j8 in (0..m).step_by(k) { r4 = r4.min((v6 as u32).checked_rem_euclid((v7 as u32)).unwrap_or(6)); r4 = r4.min((j8 as u32));v9 = v9.wrapping_add((v6 as u8).checked_add(10u8).unwrap_or(1)); } 
        r3 = r3.wrapping_mul(1u8 | 1);
        r4 = r4.min(((v6 as u32).unbounded_shr((v9 as u32) % 130) & (v7 as u32).midpoint((a1[n - 1 - i].digest() as u32))));
        { let q = mix((i as f64).sqrt().digest()) as usize % out5.len(); let e: u128 = (((v7 as u64) as i32).digest() % 2) as _;  out5[q] += e; }
        { let row = &mut out2[s + i * m..][..m]; stir_halves(row, (look_up((v7 as i32)) as u128).digest()); }
    }
    
    for i in (0..n).step_by(k).rev() {
         let mut shared12 = [(a10[i + s] as u64).wrapping_shl((a10[i + n / 2] as u32)); 5];{ let row = &mut shared12[..]; stir_halves(row, (out5[(i * 7 + 1) % out5.len()] as i32).digest()); }
         let mut shared13 = [(a10[i + n / 2] as i8); 1];  for j14 in (0..1).rev() { let mut v15 = (shared12[(i * 3 + 1) % 5].checked_rem_euclid(shared12[(j14 * 3 + 1) % 5]).unwrap_or(6) % 127); let mut v16 = [((shared12[(i * 3 + 1) % 5] as f64) - (j14 as f64)); 3]; v16[((a10[i + n / 2] as f32) as u8).digest() as usize % 3] = (shared12[(j14 * 3 + 1) % 5] as f64); let v16 = v16[(!(a10[i + n / 2] as u8)).digest() as usize % 3];{ let e = (shared12[(i * 3 + 1) % 5].wrapping_mul(shared12[(j14 * 3 + 1) % 5]) % 10).digest(); stir(&mut shared13[j14], e); } } 
        let mut v22: i16 = 1;let mut v23: u16 = 1;  for j17 in (0..((a10[i + s] as u8) as usize % 40)).step_by(k) { { let mut v18 = ((j17 as u16) as u16); while v18 > 0 { v18 >>= 6; let mut v19 = ((a10[i + s] as f64).round_ties_even() as f64); let mut v20 = (17i16 as f64); } } let mut v21 = (if ((j17 as f64) < (out5[(i * 7 + 1) % out5.len()] as f64)) { (j17 as i32) } else { (j17 as i32) });v22 = v22.max(((shared13[(j17 * 3 + 1) % 1] as i16) as i16));v23 = v23.wrapping_add((j17 as u16).midpoint(((shared13[(j17 * 3 + 1) % 1] as u16) >> 1))); } 
        let mut v25: u32 = 1;let mut v26: u16 = 1;  for j24 in 0..k { v25 = (through_dyn(((i as i32) << 3).digest(), (neighbours((v22 as i8)) as u32)) as u32);v26 = v26.max((shared13[(i * 3 + 1) % 1] as u16).wrapping_add(v23)); } 
        let mut v28: i8 = 1;  for j27 in 0..m { assert!(i != p.fatal || (mix((shared13[(j27 * 3 + 1) % 1] as f32).clamp(-9.5, 1e9).digest()) % 3 == 0), "fatal");v28 ^= (!(shared13[(i * 3 + 1) % 1] as i8)); } 
        let mut v30: u16 = 1;let mut v31: u16 = 1;  for j29 in 0..((v23 as u8) as usize % 40) { v30 = ((v22 as u16).checked_rem_euclid((v25 as u16)).unwrap_or(6) % 10);v31 = v31.max((if ((j29 as i128) >= (v26 as i128)) { v23.wrapping_shr((v26 as u32)) } else { v26.unbounded_shl((v28 as u32) % 130) })); } 
        { let row = &mut out11[i * pitch..i * pitch + m]; let end = row.len().min(70); row[..end].sort_unstable_by_key(|x| x.digest()); }
    }
    }
    [r3.digest(), r4.digest(), ]
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<Facet>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<f32>(p.seed + 1, p.length(1, (n + 1) * (m + 1) + 8) + 1);
    let mut out5 = small_numbers::<u128>(p.seed + 2, p.length(2, p.bins) + 1);
    let mut a10 = elements::<u16>(p.seed + 3, p.length(3, n * k.max(2) + 16) + 1);
    let mut out11 = elements::<u64>(p.seed + 4, p.length(4, (n + 1) * (m + 1) + 8) + 1);
    let results = if offload {
        let results = parallel(&a1[1..], &mut out2[0..], &mut out5[0..], &a10[0..], &mut out11[0..], n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &mut out2[0..], &mut out5[0..], &a10[0..], &mut out11[0..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out5.digest_all(), out11.digest_all(), ]].concat()
}
Twins { seed: 18, cost: 60, uses_width: true, call }
},
{
#[target]
fn parallel(a1: &[u64], out2: &mut [Facet], out3: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    #[parallel()]
    for i in (0..n).step_by(k).rev() {
        { let q = mix((i as u8).wrapping_add((p.seed as u8)).digest()) as usize % p.bins; let e: i64 = (((p.seed as i16) as i32).digest() % 2) as _; #[atomic] out3[q] += e; }
        out2[i] = Facet::from_word(out2[i].digest() ^ (recurse(((a1[i + s] as i64) as u32).digest(), 1u32.checked_div_euclid(122u32).unwrap_or(5) % 4) as u16).digest());
    }
    []
}
fn serial(a1: &[u64], out2: &mut [Facet], out3: &mut [i64], n: usize, m: usize, k: usize, s: usize, p: Shape) -> [u64; 0] {
    let pitch = m + 1;
    
    for i in (0..n).step_by(k).rev() {
        { let q = mix((i as u8).wrapping_add((p.seed as u8)).digest()) as usize % p.bins; let e: i64 = (((p.seed as i16) as i32).digest() % 2) as _;  out3[q] += e; }
        out2[i] = Facet::from_word(out2[i].digest() ^ (recurse(((a1[i + s] as i64) as u32).digest(), 1u32.checked_div_euclid(122u32).unwrap_or(5) % 4) as u16).digest());
    }
    []
}
fn call(p: Shape, offload: bool) -> Vec<u64> {
    let Shape { n, m, k, s, .. } = p;
    let mut a1 = elements::<u64>(p.seed + 0, p.length(0, n * k.max(2) + 16) + 1);
    let mut out2 = elements::<Facet>(p.seed + 1, p.length(1, n * k.max(2) + 16) + 1);
    let mut out3 = small_numbers::<i64>(p.seed + 2, p.length(2, p.bins) + 1);
    let results = if offload {
        let mut out3 = omp::target_data(&mut out3[1..]); let results = parallel(&a1[1..], &mut out2[1..], &mut out3, n, m, k, s, p);
        results
    } else {
        serial(&a1[1..], &mut out2[1..], &mut out3[1..], n, m, k, s, p)
    };
    [&results[..], &[out2.digest_all(), out3.digest_all(), ]].concat()
}
Twins { seed: 19, cost: 8, uses_width: false, call }
},
];
pub static BATCHES: &[Batch] = &[
batch!(0, |x| [
    ((x.i64[0] as u64) >> 1),
    ((x.u8[0].wrapping_pow((x.u8[0] as u32) % 5) as u8) as f32),
    ((x.f64[1].rem_euclid((-3.25f64)).min(((x.u64[1] as f32) as f64)) + 0.0) as i32),
    ((x.i16[1].overflowing_mul((x.u8[2] as i16)).1 as i16).saturating_neg() as u16),
    ((((x.i128[2] as u128).overflowing_sub(x.u128[1]).1 as u128).overflowing_add(x.u128[0].rotate_left((x.i128[0] as u32))).1 as u128) as u16),
    (x.i16[1] as f32),
    ((x.u8[1] as i16).wrapping_neg().wrapping_add(((x.u16[1] as i16).cmp(&(x.i8[2] as i16)) as i16)).unbounded_shr((x.u16[1] as u32).saturating_sub((x.i8[2] as u32)).wrapping_add((if (mix((x.i16[0] as u8).digest()) % 5 != 0) { (x.i8[2] as u32) } else { (x.i8[2] as u32) })) % 130) as i32),
    (((x.u32[0] as i32) | x.i32[1].wrapping_abs()) as i32),
    ((x.f32[1] as i16).rotate_left((x.u8[0] as u32)) as i32),
    ((((x.u128[2] as i128).leading_ones() as i128).leading_zeros() as i128) as u16),
    (28i16.rotate_left((x.f32[1] as u32).rotate_left((x.i16[1] as u32))) ^ (x.i16[2].reverse_bits() as i16)),
    (((x.u16[0].overflowing_add((x.i16[0] as u16)).1 as u16) | (x.i16[2] as u16).reverse_bits()) as i32),
    ((x.u8[2].count_ones() as u8) << 3),
    ((if (x.f64[2] == x.f64[1]) { x.f32[0] } else { (x.f64[2] as f32) }) * x.f32[0].ceil()),
    x.u8[1],
    ((!x.i64[2]).wrapping_abs() as u16),
    ((if (i16::MIN >= x.i16[2]) { (if (x.u16[0] < x.u16[0]) { 109i16 } else { x.i16[1] }) } else { ((x.u16[0] as i16) ^ x.i16[1]) }).overflowing_sub(x.i16[1]).1 as i16),
    ((x.f32[1].mul_add(x.f32[0], x.f32[0]) % (if ((x.f32[1] as i32) != (x.f32[0] as i32)) { x.f32[2] } else { x.f32[0] })) as u16),
    0u8.checked_mul((x.i8[1] as u8).saturating_sub(x.u8[0])).unwrap_or(2),
    ((((x.u32[0] >> 7) as u32) | (x.u32[1].checked_div_euclid((x.i32[2] as u32)).unwrap_or(5) & x.u32[1])) as f32),
]),
batch!(1, |x| [
    ((if ((x.i8[1] as i16) >= x.i16[0]) { ((x.i8[1] as u8) ^ x.u8[0]) } else { ((x.i16[0] as u8).count_ones() as u8) }) as i32),
    (x.i32[2] as u32).midpoint(x.u32[1]).rotate_left((x.i32[2] as u32).wrapping_pow(x.u32[0] % 5)),
    (!((x.u16[1] as i16) << 3)),
    (((x.i16[2].overflowing_add(83i16).1 as i16) as i16).saturating_sub(x.i16[2]) as i32),
    (x.f32[0] as i32),
    (x.i32[0].signum().rotate_right(3).unbounded_shr(((x.i32[0] as u16).wrapping_shr((x.i32[0] as u32)) as u32) % 130) as u16),
    (x.u8[0].checked_div_euclid(78u8).unwrap_or(5).saturating_mul((1u8 ^ x.u8[2])) as i32),
    ((if (x.f32[0] > x.f32[2] && ((x.f64[0] as f32) == x.f32[2])) { x.f64[1].round() } else { x.f64[1].fract() }).rem_euclid(x.f64[1]) as f32),
    ((x.u128[0].overflowing_mul(x.u128[0]).1 as u128) as i32),
    (((x.u64[1] as i64).wrapping_abs() / 4) as i32),
    ((7.0f64).rem_euclid(x.f64[0]).recip() as u16),
    (x.i16[0] as f32),
    ((x.f32[0].div_euclid(x.f32[0]).clamp(-9.5, 1e9) - (if (x.f32[0] <= x.f32[0] || ((x.u64[1] as i32) < (x.f32[0] as i32))) { (-(x.i32[2] as f32)) } else { x.f32[0] })) as i32),
    (x.u128[0] as i128),
    (!x.i8[0]).wrapping_sub(x.i8[0].rotate_right(3)),
    ((x.u128[2] as i128) as f32),
    ((((x.i16[2] / 7) / 4).leading_zeros() as i16) as u16),
    x.i16[0],
    (((x.i16[0] as i16).overflowing_add(x.i16[2].wrapping_pow((x.i16[1] as u32) % 5)).1 as i16) as i32),
    (if (mix((x.i16[1] as u8).digest()) % 5 != 0) { (if ((x.f32[1] as i16) == (x.f32[1] as i16)) { x.u8[0] } else { x.u8[0] }) } else { (x.f32[0] as u8) }),
]),
batch!(2, |x| [
    ((!0i8).wrapping_add(x.i8[0].wrapping_add(x.i8[0])) as i32),
    (x.i8[1].wrapping_shr((x.i32[0] as u32)) % 10),
    (x.f32[0] as f32),
    ((((x.f64[0] as f32) + (x.f64[2] as f32)) as f64) as i32),
    (((if (x.i128[1] != x.i128[2]) { x.u128[0].saturating_sub(120u128) } else { x.u128[1].checked_rem((x.i128[1] as u128)).unwrap_or(4) }) | (!x.u128[1])) as i32),
    (((x.u32[0].checked_mul((x.u16[1] as u32)).unwrap_or(2) ^ x.u32[0].wrapping_shl((x.i32[2] as u32))) & (x.u16[1] as u32).unbounded_shr(x.u32[0] % 130).midpoint(((x.i128[0] as u32).overflowing_mul(x.u32[0]).1 as u32))) as u16),
    (if (mix((x.u8[1] as f32).digest()) % 3 == 0) { x.f32[0] } else { (x.u8[1] as f32) }).mul_add((x.f32[0].max((0.5f32)) + 0.0), (x.u8[1] as f32).fract()),
    (x.i32[0] >> 1).checked_rem((x.u32[1] as i32).saturating_mul(0i32)).unwrap_or(4),
    (x.f32[0] as f32),
    (((x.f64[0] as f32) - (x.f64[0] as f32)) * x.f32[0] + x.f32[2].floor()),
    (x.f64[0] as u16),
    ((x.u8[0] ^ 1u8) as u8),
    ((x.u64[0] | ((x.u64[0] as f64) as u64)) as f32),
    ((0u8 | (((x.f32[1] as i32) as f32 * 1.5).to_bits() as u8)) as u16),
    ((i16::MAX.leading_zeros() as i16).abs_diff((x.i16[0].cmp(&x.i16[0]) as i16)) as i16),
    ((x.u64[1] as f32) as i32),
    ((x.i32[2].wrapping_abs() / 7) as i32),
    ((x.i16[2] as u32) as f32),
    (x.u8[2] as f32),
    ((x.i8[1] as u8).wrapping_add(x.u8[0]).checked_add(((x.i8[1] as u8).cmp(&3u8) as u8)).unwrap_or(1) as i32),
]),
batch!(3, |x| [
    ((((x.i32[1] as i8) as u128).abs_diff((21u128.cmp(&x.u128[0]) as u128)) as u128).rotate_right(3) as f32),
    (((x.u64[0] as i64).saturating_abs() as u64) as i32),
    (x.u16[0].checked_div_euclid(x.u16[2]).unwrap_or(5).rotate_left((x.u16[0] as u32).rotate_left((x.i16[1] as u32))) as i32),
    ((if (120i8 <= x.i8[2] || (x.u16[0] != x.u16[0])) { ((x.i8[2] as i16) as i8) } else { (x.i8[2].overflowing_mul(x.i8[1]).1 as i8) }) as f32),
    (x.u128[0].checked_rem((if (mix(x.u64[1].digest()) % 5 != 0) { x.u128[0] } else { x.u128[0] }).wrapping_pow((((x.u8[1] as i32) as f64 / 3.0).to_bits() as u32) % 5)).unwrap_or(4) as i32),
    ((x.u128[1] as i128).overflowing_sub((x.u128[2] as i128).saturating_abs()).1 as i128),
    (((x.i128[1] as u128) | x.u128[0]).wrapping_shr(37u32.midpoint((x.i128[1] as u32))) as i32),
    (x.i128[0].checked_mul((x.i128[0] / 4).checked_mul((i128::MIN & x.i128[0])).unwrap_or(2)).unwrap_or(2) as u16),
    x.u128[0].wrapping_neg().unbounded_shl(((x.i128[0] as u32).overflowing_mul((x.i128[1] as u32)).1 as u32) % 130).midpoint(((x.i128[1] as u128).unbounded_shr((x.i128[0] as u32) % 130).trailing_zeros() as u128)),
    ((x.f64[2].fract().min((x.f64[0] as f64)) + 0.0).signum() as f32),
    (x.i16[0].signum().unbounded_shr((x.i8[1] as u32).checked_add((x.u8[0] as u32)).unwrap_or(1) % 130) as f32),
    ((((x.i64[1] as u64) >> 1).min((x.u64[0] >> 7)).overflowing_add((x.u64[0].cmp(&x.u64[0]) as u64).reverse_bits()).1 as u64) as f32),
    ((x.u32[1] & x.u32[0]).checked_div_euclid(x.u32[1]).unwrap_or(5) as f32),
    (x.u128[0].min(x.u128[2]).swap_bytes() as u16),
    (x.f32[0].round_ties_even().recip().rem_euclid((((x.f64[2] as f32).min((0.5f32)) + 0.0) + (x.f32[0] as f32))) as u16),
    (x.u16[0].checked_rem_euclid(x.u16[0]).unwrap_or(6).unbounded_shl((x.i16[2] as u32) % 130) as i32),
    (1u64.overflowing_sub(x.u64[0]).1 as u64).wrapping_sub(x.u64[0].unbounded_shl((x.i16[1] as u32) % 130)),
    ((x.u8[0] ^ (x.u128[2] as u8)).unbounded_shr(((x.i128[0] as u32).overflowing_mul((x.i128[1] as u32)).1 as u32) % 130).checked_add((((x.u128[2] as i32) as f32 * 1.5).to_bits() as u8).wrapping_sub(x.u8[0])).unwrap_or(1) as u16),
    ((x.i16[2] << 3).swap_bytes() as f32),
    ((if (i8::MIN == x.i8[0]) { x.i8[0] } else { (x.u8[1] as i8) }) / 4),
]),
batch!(4, |x| [
    (((x.f64[0] as i32).checked_div_euclid((x.f32[1] as i32)).unwrap_or(5) as f64).round_ties_even() as i32),
    ((x.i128[1].cmp(&x.i128[1]) as i128) as i128),
    ((((x.f32[0] as f64) * (x.f32[0] as f64) + x.f64[1]) as f32).rem_euclid(x.f32[2].round().round()) as u16),
    ((x.u64[0].wrapping_pow((x.i32[1] as u32) % 5).max(x.u64[0].rotate_left((x.f64[2] as u32))).trailing_zeros() as u64) as f32),
    ((((x.i8[2] as i128).swap_bytes() as f64 / 3.0).to_bits() as i8) as f32),
    (x.u128[0] as u16),
    ((x.i128[0].wrapping_mul((x.u128[2] as i128)) | (x.i128[1] % 10)) as i32),
    (!((x.u32[0] >> 7).overflowing_mul(u32::MAX).1 as u32)),
    ((x.i64[1] as i16).wrapping_sub(x.i16[0]).checked_div_euclid((x.i16[0] & (x.i64[0] as i16))).unwrap_or(5) as u16),
    (((x.f32[0].floor().max(x.f32[0]) + 0.0) - ((x.f64[1] as f32).ceil() as f32)) as f32),
    (x.i64[2].saturating_sub(x.i64[2].rotate_right(3)) as f32),
    (x.u32[2].checked_mul(x.u32[2]).unwrap_or(2) as i32),
    (0u8.unbounded_shr((x.u8[0] as u32) % 130) ^ x.u8[0].checked_div(x.u8[0]).unwrap_or(3)),
    x.f64[0].round_ties_even().ceil(),
    (((x.f32[0] as u8).midpoint(x.u8[0]) ^ u8::MAX.checked_rem_euclid(29u8).unwrap_or(6)) as i32),
    (x.u16[1].checked_rem(x.u16[0].midpoint(x.u16[1])).unwrap_or(4) as i32),
    x.i8[0].saturating_neg().wrapping_add(((x.u8[0] as i8) & i8::MAX)),
    (118i16.wrapping_pow((x.i16[2] as u32) % 5).checked_div((x.u8[1] as i16)).unwrap_or(3) as f32),
    ((x.u8[1].checked_div(x.u8[1]).unwrap_or(3) as i16) as i32),
    (((x.f32[1].max((1e-40f32)) + 0.0) * x.f32[2].mul_add((x.f64[1] as f32), x.f32[0]) + (x.f32[0] / x.f32[1])) as i32),
]),
batch!(5, |x| [
    ((if ((x.u8[1] & x.u8[0]) >= x.u8[1].unbounded_shl((x.i32[1] as u32) % 130)) { ((x.u8[0] as i16).max((x.u8[2] as i16)) as u8) } else { (x.u8[2] ^ x.u8[2]).checked_mul(x.u8[0].wrapping_neg()).unwrap_or(2) }) as f32),
    ((((x.u8[2] as i8) % 127).cmp(&x.i8[0].wrapping_shr((x.i8[0] as u32))) as i8) as i32),
    ((x.i128[1] as u128) as i32),
    (((x.i8[1] as u16) as i8).saturating_mul(x.i8[0]) as u16),
    (x.i8[0].wrapping_shr((x.i8[1] as u32)).leading_zeros() as i8),
    ((x.f64[0].clamp(-9.5, 1e9) * x.f64[0].div_euclid(x.f64[2]) + ((x.f32[1] as f64).min((x.f32[1] as f64)) + 0.0)).div_euclid(((x.f32[1] as f64) as f64).div_euclid(((0.0f32) as f64))) as f32),
    ((x.i16[0] as u16).wrapping_add(x.u16[2]).saturating_sub((x.u16[0] as u16)) as u16),
    (-x.f32[1].recip()),
    (((x.u64[0].wrapping_neg() >> 1).trailing_zeros() as u64) as i32),
    (x.i32[0] as u64).max((if (x.i32[1] < (x.f32[2] as i32)) { (x.i32[1] as u64) } else { x.u64[0] })),
    (x.f64[0].signum().min(x.f64[0].rem_euclid((x.f32[2] as f64))) + 0.0),
    ((x.i8[1].checked_add((x.i32[1] as i8)).unwrap_or(1) % 10) as i32),
    (x.f32[0] as f32),
    ((if (x.f32[0] >= x.f32[0]) { (x.f32[1] as u8) } else { (x.f32[0] as u8) }).wrapping_mul((if (x.u8[0] >= x.u8[2]) { x.u8[2] } else { x.u8[0] })) as f32),
    ((i128::MIN.abs_diff(x.i128[1]) as i128).checked_div_euclid((x.u128[0] as i128).rotate_right(3)).unwrap_or(5) as u16),
    (((x.i32[1] as u32).unbounded_shr(21u32 % 130) as i32) as u32),
    ((x.u16[0] as i16).abs_diff(x.i16[0]) as i16).rotate_right(3),
    ((x.u8[0].cmp(&(x.i8[0] as u8)) as u8).leading_zeros() as u8),
    x.i128[0].saturating_neg().checked_add((((x.i32[0] as i64) >> 7) as i128)).unwrap_or(1),
    ((x.i16[0] ^ x.i16[0]) & x.i16[1]).saturating_neg(),
]),
batch!(6, |x| [
    ((x.i16[1] as u16).rotate_left((x.u16[0] as u32).checked_div_euclid((x.i16[1] as u32)).unwrap_or(5)).checked_rem_euclid((if (mix((x.i16[1] as u16).digest()) % 5 != 0) { u16::MAX.wrapping_add(x.u16[0]) } else { (x.u16[2].count_ones() as u16) })).unwrap_or(6) as i32),
    ((x.u32[0] as i32).checked_rem((x.u32[2] as i32)).unwrap_or(4) as u32).checked_div_euclid(x.u32[0]).unwrap_or(5),
    x.u64[1],
    (!(x.i8[0] as u8).wrapping_neg()),
    ((if ((x.i16[0] as u16).rotate_left(0u32) <= x.u16[1] || (mix((x.u16[0] as i16).digest()) % 5 != 0)) { x.i16[2] } else { x.i16[0].wrapping_shr((x.i16[2] as u32)).saturating_add((x.i16[0] % 10)) }) as u16),
    ((((x.i16[0] as u16).abs_diff(x.u16[0]) as u16).cmp(&x.u16[0].wrapping_neg()) as u16) as i32),
    (x.i16[0] as u8).rotate_right(3).checked_div((x.u8[1] >> 1)).unwrap_or(3),
    (x.i64[2] as u64).midpoint(((x.i64[2] as u64).overflowing_add(x.u64[0]).1 as u64)),
    x.f64[1],
    (x.i16[1].cmp(&x.i16[1]) as i16).saturating_abs(),
    ((x.i32[1] as i32) as i32),
    ((((x.i128[1] as u128).leading_zeros() as u128).abs_diff((x.u128[2].abs_diff(x.u128[0]) as u128)) as u128).wrapping_neg() as u16),
    ((if ((x.f64[1] as i32) < (x.f64[1] as i32)) { x.f32[0] } else { (x.f64[1] as f32) }).signum() * (x.f32[2].rem_euclid(x.f32[2]) - ((x.u64[0] as f32) / x.f32[0]))),
    ((x.i64[1] as i64).checked_rem_euclid((x.i64[1] | (x.u64[0] as i64))).unwrap_or(6) as u16),
    ((x.i64[0] % 127).wrapping_add((x.u64[1] as i64)) as f32),
    ((if ((x.u64[1] as f32) <= (x.i32[0] as f32) || (mix((x.u64[1] as i32).digest()) % 5 != 0)) { ((x.u64[1] as i32).trailing_zeros() as i32) } else { (if ((0.0f32) < (x.i32[0] as f32)) { (x.f64[2] as i32) } else { x.i32[0] }) }) as f32),
    (if (i128::MAX != x.i128[0]) { x.u128[0] } else { 102u128 }).wrapping_shr((1u32 ^ (x.i128[1] as u32))).rotate_left(7u32.wrapping_sub((x.i128[0] as u32)).checked_mul((101u32.overflowing_sub((x.i128[2] as u32)).1 as u32)).unwrap_or(2)),
    ((x.i16[2] as f32).round() as i16),
    (!x.u128[2].wrapping_add(x.u128[1])),
    (((x.f64[1] as f32) as f64).ceil() as f32),
]),
batch!(7, |x| [
    (x.u32[0] >> 7).wrapping_shr(x.u32[0].wrapping_neg()),
    ((84i16 as u16).wrapping_mul((x.u16[0].overflowing_add(x.u16[2]).1 as u16)) as u16),
    (x.u8[0].wrapping_shr((x.u8[0] as u32)).checked_div((if ((x.u8[0] as f32) == (x.i16[2] as f32)) { x.u8[0] } else { x.u8[0] })).unwrap_or(3) as i32),
    (((if ((x.u8[2] as u16) < (x.i32[1] as u16)) { (x.u8[2] as i16) } else { x.i16[1] }).cmp(&((x.i16[1] as u16) as i16)) as i16) as u16),
    (((x.u32[2] / 7) as u32) as f32),
    (x.u64[0].wrapping_shr((x.u64[0] as u32)).checked_rem(((x.u64[0] as i64) as u64)).unwrap_or(4) as f32),
    (((((x.i16[2] as u16) as i16) % 127) as i16) as f32),
    x.i128[0],
    (((x.i16[1] as i32).cmp(&x.i32[0]) as i32).checked_mul((x.i16[1] as i32)).unwrap_or(2) / 4),
    ((x.u8[0].count_ones() as u8).checked_div_euclid((x.i16[1] as u8).wrapping_mul(x.u8[0])).unwrap_or(5) as i32),
    ((x.f64[1] as i32).wrapping_shr((x.i32[0] as u32)).wrapping_mul((x.f64[1] as i32).checked_add(75i32).unwrap_or(1)) as f32),
    ((x.f64[2] + (0.5f64)).div_euclid(((0.0f32) as f64)) as f32),
    ((x.i16[2] & x.i16[0]).saturating_neg() as f32),
    (x.i8[1] as u128).wrapping_add((x.u64[2] as u128)).wrapping_shr((1u32.count_ones() as u32)).min(u128::MIN.wrapping_neg().checked_div(29u128.wrapping_neg()).unwrap_or(3)),
    ((x.f64[1] - (7.0f64)).midpoint(((x.i32[0] as f32) as f64)) as i32),
    ((if (x.i16[1] > x.i16[1] && (0i16 == x.i16[1])) { x.u8[1].checked_div_euclid((x.i16[0] as u8)).unwrap_or(5) } else { x.u8[1] }) as i16),
    ((if (mix(x.u16[0].digest()) % 3 == 0) { (x.u16[1] as i16) } else { x.i16[0] }) as u16),
    ((((x.u32[0] as i32) as i32).swap_bytes().abs_diff(((x.i32[1].overflowing_sub(x.i32[1]).1 as i32) as i32)) as i32) as u16),
    ((x.i16[0].checked_div(21i16).unwrap_or(3) as f32) as f32),
    (if ((-(x.f32[2] as f64)) != (x.f64[1] % x.f64[0])) { (((x.f64[1] as u16) as f64 / 3.0).to_bits() as u64).wrapping_add((x.f64[1] as u64).wrapping_mul(x.u64[0])) } else { ((x.f64[1] as u64).wrapping_shr((x.i32[1] as u32)).leading_zeros() as u64) }),
]),
batch!(8, |x| [
    (((if ((x.i8[2] as u16) == (x.i32[0] as u16)) { (x.u8[1] as u16) } else { (x.u8[1] as u16) }).wrapping_shl((x.u8[1] as u32).wrapping_neg()) as i32) as i32),
    (x.i8[1] as u16),
    ((x.f32[1] as f64).round_ties_even() as u16),
    x.f64[0],
    (5u8.min(u8::MIN).checked_div((x.u8[0] as u8)).unwrap_or(3) as i32),
    ((x.u8[0] as i16) as u8).wrapping_shl(((x.f32[2] as u32) | (x.f32[2] as u32))),
    (x.u32[2].checked_mul(x.u32[0]).unwrap_or(2) / 4).wrapping_shl((!x.u32[1]).wrapping_mul((x.u32[1] & x.u32[1]))),
    ((((x.u128[1] as i128) | 84i128).overflowing_add(x.i128[0].checked_mul((x.u128[2] as i128)).unwrap_or(2)).1 as i128) as i32),
    ((x.i32[0].saturating_abs() as f32 * 1.5).to_bits() as i32).checked_rem((if (mix(x.u8[1].digest()) % 3 == 0) { x.i32[2] } else { (x.u8[1] as i32) }).rotate_left((if ((x.i16[0] as u16) >= (x.u8[1] as u16)) { (x.i16[0] as u32) } else { (x.i32[2] as u32) }))).unwrap_or(4),
    ((x.i32[0] as u8) as i32).saturating_abs().signum(),
    (((u128::MIN.wrapping_mul((x.u32[2] as u128)).abs_diff((x.u32[1] as u128).rotate_left((x.i32[1] as u32))) as u128) as f64 / 3.0).to_bits() as u32),
    ((x.u128[1] >> 7) as i32),
    ((x.i8[2] as u8) as f32),
    (x.u8[1] as u16),
    (((x.f32[1] as u64).unbounded_shl((x.f64[1] as u32) % 130) << 3) as f32),
    ((((i32::MAX.saturating_add((x.u16[1] as i32)) >> 7) as f32 * 1.5).to_bits() as u16) as f32),
    (x.i64[0] / 7).checked_rem_euclid((x.i64[2] as i64)).unwrap_or(6).min((x.u64[1] as i64)),
    (((x.i128[1] as u128) as u128).checked_rem((x.i128[0] as u128)).unwrap_or(4) as u16),
    ((x.u64[0] as u64).max(x.u64[1].midpoint((x.i64[1] as u64))) as u16),
    (((x.u16[0] as u16) & (x.u16[1] << 3)) as i32),
]),
batch!(9, |x| [
    ((if (x.u128[1] > x.u128[1] && (mix(x.i128[1].digest()) % 3 == 0)) { ((x.i128[0] as u128) % 127) } else { ((x.i128[1] as u128).leading_ones() as u128) }) as f32),
    (x.u128[0].checked_rem(x.u128[0]).unwrap_or(4).abs_diff((x.u128[1] as u128)) as u128),
    ((((x.i128[0].overflowing_mul(x.i128[1]).1 as i128).overflowing_sub((x.i128[0] as i128)).1 as i128) as i128) as u16),
    ((x.i8[0] as u64).wrapping_neg() >> 7).checked_div(((if ((x.i64[1] as i32) == (x.u64[0] as i32)) { (x.u32[2] as u64) } else { x.u64[0] }) >> 7)).unwrap_or(3),
    (x.i32[1].rotate_left((x.i32[0] as u32)).checked_rem(x.i32[1].wrapping_sub(x.i32[1])).unwrap_or(4) as i32),
    ((if (x.i128[0] <= x.i128[0] || (mix((x.u128[0] as i128).digest()) % 5 != 0)) { ((x.u128[1] as i128) as i128) } else { (x.u128[1] as i128).checked_mul(x.i128[0]).unwrap_or(2) }).wrapping_sub(x.i128[0].min((x.u128[1] as i128)).max((x.u128[2] as i128).rotate_left((x.u128[1] as u32)))) as i32),
    (if (mix(x.i32[0].digest()) % 5 != 0) { x.i32[0] } else { x.i32[0] }).saturating_sub(x.i32[0].midpoint(35i32)),
    (((x.u128[2] >> 1).wrapping_shr((x.u128[0] as u32).checked_div((x.i128[1] as u32)).unwrap_or(3)) >> 7) as f32),
    ((x.u32[0] & 81u32).checked_add((x.u32[0].cmp(&x.u32[0]) as u32)).unwrap_or(1) as i32),
    (if (mix((x.u32[0] as i128).checked_div(x.i128[0]).unwrap_or(3).digest()) % 5 != 0) { (x.i128[0] as u32) } else { x.u32[0] }),
    (x.f32[0].ceil().clamp(-9.5, 1e9).rem_euclid((x.f32[1] as f32).round_ties_even()) as u16),
    ((if (mix((x.f32[0] as u8).digest()) % 5 != 0) { (if ((0.5f32) == (0.5f32)) { x.f32[0] } else { x.f32[0] }) } else { (-3.25f32).trunc() }) as i32),
    ((if (x.i16[0] < x.i16[0]) { (x.i16[1] << 3) } else { x.i16[1] }) as i32),
    ((x.i64[0] as i32).wrapping_pow((x.u16[1] as u32) % 5).saturating_abs() as u16),
    (((x.u32[1] as u64) as u32) as i32),
    ((x.u128[0].overflowing_mul(u128::MAX).1 as u128).wrapping_mul(x.u128[1].saturating_sub(x.u128[0])) as u16),
    x.f32[1].fract().abs(),
    (if (x.f64[0] >= x.f64[0]) { x.f32[0] } else { (x.f64[1] as f32) }).rem_euclid(x.f32[2].floor()),
    ((((if (x.f32[0] >= (7.0f32)) { x.f32[0] } else { x.f32[0] }) as u64).overflowing_sub(((if ((x.i32[1] as f64) >= (x.u64[2] as f64)) { x.f32[0] } else { x.f32[0] }) as u64)).1 as u64) as i32),
    ((-x.f64[1]) as f32),
]),
];
