// Written by grammar.rs; differential.rs says how.
program! { seed_0(x: f32, y: f64, a: i16, b: i32, c: u8, d: u8)
    if ((c as u32) % 2 == 0) { b ^= ((d as i32).saturating_add(b) | ((y as u16) as i32)); } else { loop { d ^= ((!(x as u8)) ^ d.wrapping_div(7)); if ((d as f64) < y) { break; } y += ((y * 7.65f64) / ((x as f64) * (c as f64))); break; } }
    c ^= (x as u8).wrapping_add((x as u8)).wrapping_add(((a as u16) as u8));
    for _ in 0..((x as u32) & 76u32) % 6 { y += ((b as f64).mul_add((b as f64), 0.13f64) % ((x as f64) * (b as f64))); if (108i64 >= (b as i64)) { continue; } y += (if ((x as u128) >= (a as u128)) { (a as f64) } else { 5.11f64 }).floor(); }
    loop { if ((a as f32) != 8.61f32) { c ^= (b as u8).max((a as u8)).saturating_add((b as u8).wrapping_shr((c as u32))); } else { a ^= (!(120i16 & a)); } if ((a as u32) % 2 == 0) { break; } y += ((d as f64) / (a as f64)).mul_add(((a as f64) as f64), ((y as f32) as f64)); break; }
    d ^= ((x as u8).min((b as u8)) ^ (x as u8).wrapping_add((x as u8)));
    { let mut n = (x as u32).wrapping_mul((b as u32)); while n > 0 { c ^= (((d as i8) as u8) & (a as u8).max((b as u8))); n >>= 7; } }
    b ^= (a as i32).min((a as i32)).swap_bytes();
    match 81u32.swap_bytes() % 5 { 0 => { loop { d ^= ((a as f32) as u8).wrapping_div(7); if ((x as i16) < 116i16) { break; } d ^= (!(a as u8).wrapping_div(7)); break; } } 1 | 3 => { match (c as u32) % 5 { 0 => { d ^= d.wrapping_div(7).swap_bytes(); } 1 | 3 => { d ^= 34u8.wrapping_sub((y as u8)).wrapping_shr(75u32.wrapping_add((x as u32))); } _ => {} } } _ => {} }
}
program! { seed_1(x: f32, y: f64, a: i64, b: i32, c: u32, d: u8)
    loop { loop { a ^= (b as i64).max((b as i64)).wrapping_shl(c.checked_rem((a as u32)).unwrap_or(5)); if ((c as f32) != 7.92f32) { break; } a ^= (a | a).wrapping_div(7); break; } if ((b as f32) != (y as f32)) { break; } c ^= (c | (x as u32)).wrapping_sub((x as u32).rotate_left(105u32)); break; }
    d ^= ((y as u8).wrapping_shl(126u32) ^ (b as u8).min((x as u8)));
    for _ in 0..(d as u32).saturating_sub((d as u32)) % 6 { for _ in 0..(d as u32) % 6 { y += (if ((a as f64) != (x as f64)) { (104i32 as f64) } else { ((b as f64) - 3.0f64) }); if (7.1f64 < (x as f64)) { continue; } x += (((c as f32) + (b as f32)) + (if ((y as u16) != (c as u16)) { 0.23f32 } else { (c as f32) })); } if (x > x && ((y as f32) != (c as f32))) { continue; } for _ in 0..(x as u32) % 6 { c ^= (20i16.wrapping_sub((y as i16)) as u32); if ((b as i128) >= (c as i128)) { continue; } c ^= ((c.leading_zeros() as u32) ^ (b as u32).rotate_left((x as u32))); } }
    { let mut n = (x as u32).saturating_add((y as u32)); while n > 0 { for _ in 0..4 { a ^= ((c as f32) as i64).wrapping_mul((c as i64).saturating_add(a)); if ((x as i64) >= 19i64) { break; } } n >>= 7; } }
    for _ in 0..4 { b ^= (114i32.leading_zeros() as i32).min(111i32.saturating_add(b)); if (4.87f32 >= (d as f32)) { break; } }
    for _ in 0..24u32.wrapping_mul(97u32) % 6 { for _ in 0..(b as u32) % 6 { a ^= (y as i64).wrapping_mul((d as i64)).wrapping_shl((y as u32).saturating_sub((a as u32))); if ((d as i16) >= (c as i16)) { continue; } b ^= ((2.55f64 as f64) as i32); } if ((b as i64) != (b as i64)) { continue; } if ((c as u16) < (b as u16)) { a ^= ((x as i64).wrapping_shr((y as u32)).leading_zeros() as i64); } else { y += (if ((b as u128) >= (a as u128)) { (b as f64) } else { y }).mul_add((1.85f64 + (x as f64)), (4.9f64 - 8.19f64)); } }
    c ^= (if (y > (b as f64) && ((b as i16) >= (y as i16))) { (y as u32).wrapping_sub((b as u32)) } else { ((d as u32) & (d as u32)) });
    for _ in 0..4 { match (y as u32) % 5 { 0 => { b ^= b.saturating_sub((x as i32)).rotate_left(((b as u32) & c)); } 1 | 3 => { b ^= (if ((b as f64) >= 2.0f64) { (a as i32) } else { b }).saturating_mul((112i32 | (c as i32))); } _ => {} } if ((x as i128) < (d as i128)) { break; } }
}
program! { seed_2(x: f32, y: f64, a: u8, b: u128, c: i32, d: u16)
    if ((a as f64) > (x as f64) && ((a as i128) < (x as i128))) { a ^= (c as u8).rotate_left((x as u32)).wrapping_sub((y as u8).max((c as u8))); } else { for _ in 0..(c as u32) % 6 { d ^= (!(c as u16)).wrapping_div(7); if (1.80f64 < (c as f64)) { continue; } x += (-(c as f32).floor()); } }
    loop { match (c as u32) % 5 { 0 => { y += ((b as f64).mul_add(y, (a as f64)) - ((y as f32) as f64)); } 1 | 3 => { y += (if ((c as u128) > (a as u128) && ((y as i16) != 85i16)) { (y - (c as f64)) } else { ((b as f64) % 8.82f64) }); } _ => {} } if (0.53f32 != (a as f32)) { break; } d ^= (!(y as u16)).rotate_left(84u32.checked_div((y as u32)).unwrap_or(3)); break; }
    match (y as u32).wrapping_add((a as u32)) % 5 { 0 => { { let mut n = (b as u32); while n > 0 { d ^= ((1.96f64 - y) as u16); n >>= 7; } } } 1 | 3 => { loop { b ^= ((d as i16).wrapping_add((b as i16)) as u128); if ((d as f64) < (d as f64)) { break; } y += ((d as f64).max((d as f64)) + 0.0).floor(); break; } } _ => {} }
    a ^= ((if ((d as u128) < 63u128) { (d as u8) } else { a }).leading_zeros() as u8);
    b ^= ((c as f32) as u128).min(b.min((c as u128)));
    d ^= d.checked_rem((c as u16)).unwrap_or(5).wrapping_mul(((c as u16).leading_zeros() as u16));
    c ^= (y as i32).wrapping_sub((b as i32)).min(7i32.checked_rem((b as i32)).unwrap_or(5));
    for _ in 0..4 { for _ in 0..4 { d ^= d.wrapping_div(7).checked_div((y as u16).wrapping_div(7)).unwrap_or(3); if (70u8 < a) { break; } } if ((x as u64) >= (x as u64)) { break; } }
}
program! { seed_3(x: f32, y: f64, a: i64, b: u8, c: i64, d: i16)
    { let mut n = ((y as u32) & 38u32); while n > 0 { loop { b ^= (x as u8).saturating_mul((c as u8)).checked_div(b.wrapping_shr((a as u32))).unwrap_or(3); if (x < (b as f32)) { break; } b ^= ((x as u8).saturating_add((y as u8)) & ((a as u8).leading_zeros() as u8)); break; } n >>= 7; } }
    y += (((c as i8) as f64).min(y.floor()) + 0.0);
    { let mut n = 88u32.wrapping_add((y as u32)); while n > 0 { { let mut n = 85u32; while n > 0 { d ^= (c as i16).wrapping_sub(d).wrapping_shr((0u32.leading_zeros() as u32)); n >>= 7; } } n >>= 7; } }
    d ^= ((a as i16).saturating_mul((x as i16)) | ((a as f32) as i16));
    if ((d as u64) < (b as u64)) { for _ in 0..(c as u32) % 6 { a ^= (x as i64).wrapping_shl((d as u32)).wrapping_shl((y as u32).saturating_sub((d as u32))); if ((d as f64) != 2.82f64) { continue; } b ^= (d as u8).min((y as u8)).checked_rem((28u8 & 16u8)).unwrap_or(5); } } else { d ^= ((b as i16).wrapping_shr((c as u32)).leading_zeros() as i16); }
    match (if ((d as i32) >= (a as i32)) { (y as u32) } else { (c as u32) }) % 5 { 0 => { y += ((if (122u128 != (d as u128)) { (b as f64) } else { (x as f64) }) % (a as f64).abs().sqrt()); } 1 | 3 => { if ((b as u64) != (a as u64)) { c ^= c.swap_bytes().swap_bytes(); } else { x += (x.floor() + (y as f32).floor()); } } _ => {} }
    loop { for _ in 0..4 { a ^= ((b as i64) | 112i64).min((y as i64).max((b as i64))); if ((c as u8) != 118u8) { break; } } if ((b as i128) > (c as i128) && ((y as f32) < (y as f32))) { break; } match (c as u32) % 5 { 0 => { c ^= ((if ((x as i16) < (x as i16)) { 6.89f64 } else { (b as f64) }) as i64); } 1 | 3 => { c ^= (d as i64).wrapping_div(7).checked_rem((1.40f32 as i64)).unwrap_or(5); } _ => {} } break; }
    for _ in 0..4 { { let mut n = (y as u32); while n > 0 { d ^= ((y as i16).wrapping_div(7).leading_zeros() as i16); n >>= 7; } } if (40i64 == (x as i64) || ((b as i64) < 8i64)) { break; } }
}
program! { seed_4(x: f32, y: f64, a: i16, b: u16, c: u64, d: u128)
    for _ in 0..4 { b ^= (((c as f64) * (x as f64)) as u16); if ((x as u64) != (a as u64)) { break; } }
    for _ in 0..(x as u32).wrapping_shl((x as u32)) % 6 { for _ in 0..(c as u32) % 6 { b ^= ((-6.1f32) as u16); if (8u16 != (c as u16)) { continue; } b ^= (if (6.10f32 == (d as f32) || ((a as i8) < 58i8)) { (x as u16).checked_rem((y as u16)).unwrap_or(5) } else { ((c as u16) & (c as u16)) }); } if ((a as u32) == (y as u32) || (93i64 != (x as i64))) { continue; } match (b as u32) % 5 { 0 => { y += (((d as f64).max((c as f64)) + 0.0) * (a as f64).abs().sqrt() + (y.min((a as f64)) + 0.0)); } 1 | 3 => { d ^= d.wrapping_add((y as u128)).saturating_sub((a as u128).saturating_mul(d)); } _ => {} } }
    loop { loop { y += (if (a > 122i16 && ((x as f64) != (b as f64))) { ((d as f64) + (c as f64)) } else { ((y as f32) as f64) }); if ((a as u64) < (a as u64)) { break; } y += (if ((c as u8) != (c as u8)) { (x as f64) } else { (c as f64) }).round(); break; } if ((b as f64) == (x as f64) || ((y as f32) >= (y as f32))) { break; } match (x as u32) % 5 { 0 => { c ^= (a as u64).max(c).checked_div(1u64.max(117u64)).unwrap_or(3); } 1 | 3 => { b ^= ((y as f32) as u16).saturating_sub((d as u16).checked_div(b).unwrap_or(3)); } _ => {} } break; }
    { let mut n = (x as u32); while n > 0 { y += ((b as f64) / 1.20f64).floor(); n >>= 7; } }
    match (x as u32).wrapping_shl((x as u32)) % 5 { 0 => { if (5.36f64 < (d as f64)) { y += (if ((b as i32) > (b as i32) && ((d as f32) >= 6.71f32)) { (-(d as f64)) } else { (if ((a as u32) >= 12u32) { (a as f64) } else { (d as f64) }) }); } else { a ^= 70i16.checked_rem((c as i16)).unwrap_or(5).wrapping_shl((if ((a as i64) >= (c as i64)) { 17u32 } else { (a as u32) })); } } 1 | 3 => { y += ((5.84f32 + (b as f32)) as f64); } _ => {} }
    c ^= (92u64.saturating_mul(c).leading_zeros() as u64);
    d ^= (((a as f64) as u128).leading_zeros() as u128);
    match (d as u32).saturating_mul(44u32) % 5 { 0 => { for _ in 0..4 { b ^= 127u16.wrapping_sub(b).wrapping_add(((c as f32) as u16)); if ((b as f64) >= (a as f64)) { break; } } } 1 | 3 => { if ((c as f32) != x) { a ^= (a.wrapping_add((b as i16)) ^ (b as i16).checked_div(15i16).unwrap_or(3)); } else { c ^= 23u64.wrapping_sub((b as u64)).wrapping_add((b as u64).wrapping_mul((b as u64))); } } _ => {} }
}
program! { seed_5(x: f32, y: f64, a: u128, b: u8, c: i16, d: u64)
    if ((b as f32) < (y as f32)) { d ^= (!d.wrapping_add((y as u64))); } else { b ^= (if ((b as u32) < (x as u32)) { (x as u8) } else { (x as u8) }).wrapping_shr(42u32.min((y as u32))); }
    loop { if ((x as u64) != (a as u64)) { d ^= (b as u64).saturating_sub((b as u64)).saturating_add(((b as i8) as u64)); } else { c ^= (b as i16).min((y as i16)).max(85i16.wrapping_div(7)); } if ((a as u32) % 2 == 0) { break; } for _ in 0..4 { x += (0.21f32.mul_add((y as f32), (c as f32)) % (-3.40f32)); if ((a as i64) < (a as i64)) { break; } } break; }
    c ^= (!(c | c));
    y += ((d as f64).max(0.22f64) + 0.0).round();
    { let mut n = (b as u32).min((x as u32)); while n > 0 { d ^= ((x as u64) | 18u64).wrapping_shl(((a as f32) as u32)); n >>= 7; } }
    match (0u32 & (x as u32)) % 5 { 0 => { b ^= ((a as i8) as u8).wrapping_mul(((x as u16) as u8)); } 1 | 3 => { match (y as u32) % 5 { 0 => { a ^= 121u128.wrapping_shr((y as u32)).wrapping_sub(85u128.checked_rem(a).unwrap_or(5)); } 1 | 3 => { b ^= ((a as u8).max(b) & (d as u8).swap_bytes()); } _ => {} } } _ => {} }
    a ^= ((x as u16).checked_rem((y as u16)).unwrap_or(5) as u128);
    loop { { let mut n = (d as u32); while n > 0 { b ^= (!(x as u8).saturating_add(b)); n >>= 7; } } if ((b as i128) > (y as i128) && ((a as f32) >= (a as f32))) { break; } { let mut n = (c as u32); while n > 0 { x += ((-(b as f64)) as f32); n >>= 7; } } break; }
}
program! { seed_6(x: f32, y: f64, a: u64, b: i16, c: u8, d: i32)
    if ((c as u32) % 2 == 0) { if ((a as f32) != 1.91f32) { d ^= ((c as i32).saturating_add((c as i32)).leading_zeros() as i32); } else { a ^= (x as u64).min((x as u64)).wrapping_mul((y as u64).wrapping_add((b as u64))); } } else { { let mut n = 28u32; while n > 0 { c ^= ((x as u8).wrapping_div(7) | (y as u8).checked_div(19u8).unwrap_or(3)); n >>= 7; } } }
    if (7.81f64 >= (b as f64)) { y += (((y as u64) as f32) as f64); } else { { let mut n = (b as u32); while n > 0 { a ^= 124u64.checked_div((y as u64)).unwrap_or(3).wrapping_div(7); n >>= 7; } } }
    d ^= (b as i32).swap_bytes().checked_div(d.wrapping_div(7)).unwrap_or(3);
    x += (((y as u16) as f32) % (x as f32));
    if ((d as u8) == (y as u8) || (79u32 < (c as u32))) { if ((c as i8) != (c as i8)) { a ^= (b as u64).rotate_left(17u32).rotate_left((39i128 as u32)); } else { d ^= d.max((y as i32)).saturating_sub(d.saturating_add((x as i32))); } } else { loop { a ^= ((x as u64) ^ (b as u64)).swap_bytes(); if ((b as u32) >= (b as u32)) { break; } x += (x / (b as f32)).round(); break; } }
    if ((x as u8) < c) { match (c as u32) % 5 { 0 => { c ^= (29u8.max((d as u8)) ^ (d as u8).wrapping_shr((x as u32))); } 1 | 3 => { a ^= (if ((y as u16) != (a as u16)) { (y as u64) } else { (y as u64) }).swap_bytes(); } _ => {} } } else { if (11i8 != (y as i8)) { d ^= ((x as i32) ^ 69i32).swap_bytes(); } else { c ^= ((4u8 ^ c).leading_zeros() as u8); } }
    d ^= (x as i32).wrapping_mul((c as i32)).wrapping_add((x as i32).min((b as i32)));
    for _ in 0..4 { { let mut n = (x as u32); while n > 0 { b ^= (60i16 ^ (a as i16)).rotate_left(123u32.rotate_left((x as u32))); n >>= 7; } } if ((y as f32) > 6.68f32 && (65i8 != (a as i8))) { break; } }
}
program! { seed_7(x: f32, y: f64, a: i8, b: u64, c: u128, d: u64)
    { let mut n = (x as u32).saturating_sub((b as u32)); while n > 0 { loop { y += (116i32.swap_bytes() as f64); if (25i16 < (y as i16)) { break; } y += ((7.9f64 + 2.97f64) + (x as f64).mul_add((x as f64), (b as f64))); break; } n >>= 7; } }
    { let mut n = 54u32.wrapping_mul((y as u32)); while n > 0 { if ((x as i64) != (d as i64)) { y += (-((c as f64) % (c as f64))); } else { c ^= (if (114u32 % 2 == 0) { (x as u128).checked_rem((b as u128)).unwrap_or(5) } else { c.wrapping_shr((y as u32)) }); } n >>= 7; } }
    match ((b as u32).leading_zeros() as u32) % 5 { 0 => { for _ in 0..7u32 % 6 { c ^= ((y as u128).wrapping_shl((y as u32)) ^ (d as u128).wrapping_sub((a as u128))); if ((b as f64) != (a as f64)) { continue; } a ^= (b as i8).saturating_mul((c as i8)).saturating_sub((!(d as i8))); } } 1 | 3 => { if ((a as i64) != (b as i64)) { y += (x as f64).abs().sqrt().abs().sqrt(); } else { x += ((d as u128).wrapping_mul(c) as f32); } } _ => {} }
    for _ in 0..4 { c ^= ((d as u128) | (b as u128)).checked_div((x as u128).wrapping_div(7)).unwrap_or(3); if (4i64 < (x as i64)) { break; } }
    for _ in 0..(x as u32).wrapping_sub((c as u32)) % 6 { for _ in 0..4 { c ^= (x as u128).saturating_mul((x as u128)).saturating_add((a as u128).checked_div((x as u128)).unwrap_or(3)); if (d < (c as u64)) { break; } } if ((a as u32) % 2 == 0) { continue; } for _ in 0..4 { c ^= ((a as u128).wrapping_div(7) | (b as u128).max((y as u128))); if ((b as i32) >= 119i32) { break; } } }
    { let mut n = 11u32.wrapping_shr(53u32); while n > 0 { { let mut n = (b as u32); while n > 0 { d ^= d.saturating_add((c as u64)).wrapping_sub((if ((x as u64) >= 62u64) { 108u64 } else { (x as u64) })); n >>= 7; } } n >>= 7; } }
    { let mut n = (x as u32).min((x as u32)); while n > 0 { match (a as u32) % 5 { 0 => { b ^= (if (18i32 != (c as i32)) { b.wrapping_shr((b as u32)) } else { ((c as u64) ^ (c as u64)) }); } 1 | 3 => { b ^= (110u64.swap_bytes() ^ (a as u64).swap_bytes()); } _ => {} } n >>= 7; } }
    match ((a as u32) | (x as u32)) % 5 { 0 => { if ((d as f64) != (c as f64)) { x += ((c as f32) / (a as f32)).mul_add((b as f32).floor(), ((d as i8) as f32)); } else { d ^= b.max(121u64).wrapping_mul((if (20i8 >= (b as i8)) { b } else { (a as u64) })); } } 1 | 3 => { for _ in 0..(a as u32) % 6 { a ^= 112i8.checked_div((d as i8)).unwrap_or(3).checked_rem(((b as i8) ^ (x as i8))).unwrap_or(5); if ((d as u16) < (x as u16)) { continue; } d ^= (b.wrapping_div(7) | 119u64.min((a as u64))); } } _ => {} }
}
program! { seed_8(x: f32, y: f64, a: u64, b: i8, c: i8, d: u16)
    a ^= ((d as u64).max((c as u64)) | (x as u64).wrapping_sub((b as u64)));
    match ((d as u32) | (d as u32)) % 5 { 0 => { if ((y as i128) != (y as i128)) { b ^= 64i8.saturating_mul((x as i8)).rotate_left(((b as u32) ^ (a as u32))); } else { x += (-((d as f32).min(x) + 0.0)); } } 1 | 3 => { for _ in 0..4 { a ^= ((c as f32) as u64).wrapping_div(7); if (126u128 < 36u128) { break; } } } _ => {} }
    d ^= (c as u16).wrapping_add((x as u16)).saturating_add((x as u16).min(d));
    if (12u32 >= (x as u32)) { for _ in 0..71u32 % 6 { c ^= (0.1f64 as i8).saturating_mul((y as i8).checked_div(1i8).unwrap_or(3)); if ((c as f64) != (a as f64)) { continue; } a ^= (d as u64).rotate_left(16u32).max(a.wrapping_shr(108u32)); } } else { match (a as u32) % 5 { 0 => { b ^= b.rotate_left(64u32).swap_bytes(); } 1 | 3 => { y += ((a as f64) / (1.30f64 / (a as f64))); } _ => {} } }
    y += ((c as f64).round().max(((y as f32) as f64)) + 0.0);
    c ^= (if ((d as u32) % 2 == 0) { b.wrapping_mul((a as i8)) } else { c.wrapping_mul((x as i8)) });
    { let mut n = (y as u32).wrapping_mul((d as u32)); while n > 0 { for _ in 0..112u32 % 6 { y += ((a as f64).floor() * (if ((d as i16) < (a as i16)) { (c as f64) } else { (a as f64) }) + ((c as f64).max(4.23f64) + 0.0)); if ((x as u16) >= (b as u16)) { continue; } b ^= (!(x as i8)).checked_div(b.rotate_left(3u32)).unwrap_or(3); } n >>= 7; } }
    a ^= (if ((c as f64) >= y) { (d as u64) } else { (b as u64) }).checked_div((!a)).unwrap_or(3);
}
program! { seed_9(x: f32, y: f64, a: i32, b: u128, c: i32, d: i8)
    c ^= ((c as f64) as i32).min(((d as i32) | c));
    c ^= 12i32.swap_bytes().wrapping_shl(((y as u32) & (d as u32)));
    for _ in 0..(b as u32).rotate_left((y as u32)) % 6 { b ^= (d as u128).wrapping_shr((d as u32)).saturating_sub((c as u128).checked_rem((c as u128)).unwrap_or(5)); if ((b as i8) < (c as i8)) { continue; } { let mut n = 43u32; while n > 0 { a ^= ((b as i32).saturating_add(c) ^ ((y as i64) as i32)); n >>= 7; } } }
    y += (0.66f32 as f64).abs().sqrt();
    for _ in 0..(a as u32).wrapping_sub((x as u32)) % 6 { for _ in 0..4 { b ^= (!(x as u128).saturating_add((a as u128))); if ((d as u16) >= (a as u16)) { break; } } if ((b as f64) > y && (37u64 < (c as u64))) { continue; } y += (118i8.checked_rem((a as i8)).unwrap_or(5) as f64); }
    for _ in 0..4 { d ^= (!(a as i8).saturating_sub((a as i8))); if ((y as u32) % 2 == 0) { break; } }
    for _ in 0..4 { for _ in 0..(x as u32) % 6 { b ^= (c as u128).wrapping_mul(b).checked_div(5u128.saturating_mul((y as u128))).unwrap_or(3); if ((a as u64) < 107u64) { continue; } b ^= (!(a as u128)).max((a as u128).swap_bytes()); } if ((c as i128) >= (a as i128)) { break; } }
    x += (((a as i64) | 60i64) as f32);
}
program! { seed_10(x: f32, y: f64, a: u16, b: u32, c: u128, d: u128)
    { let mut n = (y as u32).saturating_mul((c as u32)); while n > 0 { b ^= ((a as f64) as u32).rotate_left((a as u32).wrapping_shl((y as u32))); n >>= 7; } }
    match (c as u32).saturating_add((c as u32)) % 5 { 0 => { d ^= (d ^ c).wrapping_shr((a as u32).saturating_add((d as u32))); } 1 | 3 => { loop { c ^= (y as u128).wrapping_add(d).saturating_add((x as u128).checked_rem((a as u128)).unwrap_or(5)); if (82i64 >= (a as i64)) { break; } c ^= 49u128.wrapping_shr(13u32).max((b as u128).rotate_left(45u32)); break; } } _ => {} }
    d ^= (x as u128).rotate_left((c as u32)).checked_div(5u128.swap_bytes()).unwrap_or(3);
    loop { y += (((c as i16) as f64).min((4.49f64 * (d as f64) + (x as f64))) + 0.0); if (1i64 == (y as i64) || ((a as i32) < 84i32)) { break; } { let mut n = (d as u32); while n > 0 { d ^= 60u128.wrapping_div(7).saturating_add((y as u128).saturating_add(c)); n >>= 7; } } break; }
    loop { for _ in 0..4 { y += (((b as f64) / (d as f64)) / ((b as f64) * (c as f64))); if ((x as i64) != (d as i64)) { break; } } if ((d as i32) < (a as i32)) { break; } { let mut n = 91u32; while n > 0 { d ^= (x as u128).wrapping_div(7).wrapping_add(((b as f32) as u128)); n >>= 7; } } break; }
    match ((y as u32).leading_zeros() as u32) % 5 { 0 => { for _ in 0..4 { a ^= ((b as f32).abs().sqrt() as u16); if ((a as i64) < (x as i64)) { break; } } } 1 | 3 => { match (y as u32) % 5 { 0 => { y += (((c as f64) * (d as f64) + (b as f64)) / (c as f64).abs().sqrt()); } 1 | 3 => { x += (((a as f32).max(2.48f32) + 0.0).max((x.min(4.63f32) + 0.0)) + 0.0); } _ => {} } } _ => {} }
    match (c as u32).rotate_left((d as u32)) % 5 { 0 => { for _ in 0..4 { a ^= ((c as i16) as u16).max((d as u16).max((d as u16))); if ((a as i16) != (d as i16)) { break; } } } 1 | 3 => { match (x as u32) % 5 { 0 => { c ^= (b as u128).checked_div((b as u128)).unwrap_or(3).wrapping_shr(((a as u32) ^ (y as u32))); } 1 | 3 => { y += (d as f64).mul_add((b as f64), y).round(); } _ => {} } } _ => {} }
    if ((a as i16) >= (y as i16)) { a ^= (y as u16).wrapping_shr((y as u32)).wrapping_shl((d as u32).wrapping_shl((y as u32))); } else { for _ in 0..4 { y += (c as f64).abs().sqrt().mul_add((4.58f64 as f64), ((y as u8) as f64)); if ((c as f32) < (c as f32)) { break; } } }
}
program! { seed_11(x: f32, y: f64, a: u16, b: i32, c: i16, d: i128)
    for _ in 0..4 { b ^= (96u64.max((c as u64)) as i32); if ((a as u32) == (b as u32) || ((a as i16) < (d as i16))) { break; } }
    loop { y += (3.24f64 * y + 8.89f64).floor(); if ((y as f32) != (y as f32)) { break; } d ^= (7u16.saturating_sub((d as u16)) as i128); break; }
    y += (if ((b as i128) < d) { (x as f64) } else { y }).abs().sqrt();
    if (63u16 > (y as u16) && ((d as f32) >= (y as f32))) { for _ in 0..4 { d ^= ((x as u128) as i128).wrapping_shl((x as u32).wrapping_div(7)); if ((b as i16) >= (a as i16)) { break; } } } else { loop { x += ((y as u32) as f32).round(); if (y < (a as f64)) { break; } y += (((c as f64) / (d as f64)) + ((a as f64).max((x as f64)) + 0.0)); break; } }
    b ^= (!47i32).checked_div((121i32.leading_zeros() as i32)).unwrap_or(3);
    c ^= (x as i16).wrapping_shr((d as u32)).checked_div(99i16.min(124i16)).unwrap_or(3);
    for _ in 0..4 { match 92u32 % 5 { 0 => { b ^= (if ((a as u128) > (b as u128) && ((x as i64) >= (a as i64))) { (c as i32).wrapping_sub((y as i32)) } else { (!(y as i32)) }); } 1 | 3 => { d ^= (a as i128).wrapping_div(7).checked_div(((x as i128) ^ 123i128)).unwrap_or(3); } _ => {} } if ((d as i32) == (c as i32) || ((y as f32) != x)) { break; } }
    { let mut n = (a as u32).saturating_add((x as u32)); while n > 0 { c ^= c.wrapping_shl((y as u32)).wrapping_add(c.wrapping_sub((a as i16))); n >>= 7; } }
}
program! { seed_12(x: f32, y: f64, a: i128, b: u8, c: u32, d: u16)
    y += ((x as u16).max((a as u16)) as f64);
    x += (if (9u32 % 2 == 0) { (if ((y as u16) != (y as u16)) { (b as f32) } else { (a as f32) }) } else { ((b as f32).min(2.10f32) + 0.0) });
    for _ in 0..4 { loop { b ^= (!b.wrapping_shr((x as u32))); if ((d as i8) < (y as i8)) { break; } y += ((a as f64).mul_add((c as f64), (b as f64)) % (x as f64).abs().sqrt()); break; } if ((c as u128) < (c as u128)) { break; } }
    a ^= (((d as i128) ^ (d as i128)) ^ (y as i128).wrapping_sub((b as i128)));
    loop { { let mut n = 120u32; while n > 0 { d ^= (92u32 as u16).checked_div((!(c as u16))).unwrap_or(3); n >>= 7; } } if ((c as i16) == (y as i16) || ((c as i8) < (c as i8))) { break; } loop { c ^= (5.86f32 as u32).wrapping_shl(97u32.min((d as u32))); if ((a as u16) < (y as u16)) { break; } a ^= ((c as i128).leading_zeros() as i128).wrapping_div(7); break; } break; }
    match (x as u32).wrapping_div(7) % 5 { 0 => { loop { x += (b as f32).abs().sqrt().mul_add(((b as f32) * x), (6.66f32 + (a as f32))); if (x != (c as f32)) { break; } b ^= (if ((b as f64) > y && ((a as i32) < (c as i32))) { ((d as u8).leading_zeros() as u8) } else { (!101u8) }); break; } } 1 | 3 => { { let mut n = (y as u32); while n > 0 { y += ((y as u16).wrapping_mul((x as u16)) as f64); n >>= 7; } } } _ => {} }
    c ^= 96u32.wrapping_mul(21u32).swap_bytes();
    loop { for _ in 0..(b as u32) % 6 { b ^= (x as u8).saturating_sub((d as u8)).wrapping_sub(((a as f64) as u8)); if ((y as i128) >= (y as i128)) { continue; } d ^= d.min(d).wrapping_sub(d.wrapping_div(7)); } if (8.80f32 < (d as f32)) { break; } match (d as u32) % 5 { 0 => { x += (((a as f32) + (a as f32)) % (a as f32).abs().sqrt()); } 1 | 3 => { c ^= (!c).swap_bytes(); } _ => {} } break; }
}
program! { seed_13(x: f32, y: f64, a: i64, b: i64, c: u16, d: u32)
    loop { { let mut n = d; while n > 0 { c ^= (((c as i16) | 55i16) as u16); n >>= 7; } } if (d % 2 == 0) { break; } { let mut n = (y as u32); while n > 0 { c ^= (y as u16).wrapping_div(7).min((111u16 ^ (y as u16))); n >>= 7; } } break; }
    c ^= ((a as u16) | 100u16).checked_div((y as u16).wrapping_sub((y as u16))).unwrap_or(3);
    for _ in 0..((y as u32) & (b as u32)) % 6 { if ((b as u32) < d) { c ^= ((b as u16).min((a as u16)) | c.min((y as u16))); } else { y += (-((x as f64).max((a as f64)) + 0.0)); } if ((a as i32) == (d as i32) || (a != (d as i64))) { continue; } if (69u32 >= (y as u32)) { b ^= (!(y as i64).checked_div(a).unwrap_or(3)); } else { a ^= (c as i64).saturating_add(a).wrapping_mul(b.swap_bytes()); } }
    loop { y += (-(b as f64).abs().sqrt()); if ((a as f64) != (x as f64)) { break; } a ^= (c as i64).wrapping_shr(d).wrapping_mul(b.max(b)); break; }
    { let mut n = ((b as u32) & (a as u32)); while n > 0 { for _ in 0..4 { c ^= ((y as u16) & c).wrapping_sub(13u16.swap_bytes()); if ((d as u16) >= c) { break; } } n >>= 7; } }
    match (x as u32).saturating_add((a as u32)) % 5 { 0 => { for _ in 0..(b as u32) % 6 { d ^= (y as u32).checked_div((y as u32)).unwrap_or(3).checked_div((c as u32).wrapping_mul((x as u32))).unwrap_or(3); if ((b as i16) < (y as i16)) { continue; } a ^= ((x as i64) | a).max((!5i64)); } } 1 | 3 => { for _ in 0..d % 6 { d ^= (if ((y as f32) >= x) { d } else { (x as u32) }).saturating_add((b as u32).saturating_add((c as u32))); if ((a as u16) != (x as u16)) { continue; } y += (if ((d as i64) >= (d as i64)) { y } else { (b as f64) }).floor(); } } _ => {} }
    { let mut n = (c as u32).saturating_add((y as u32)); while n > 0 { y += ((b as f64) - 5.51f64).floor(); n >>= 7; } }
    loop { { let mut n = (b as u32); while n > 0 { c ^= (d as u16).wrapping_add(121u16).rotate_left((y as u32)); n >>= 7; } } if ((d as i64) < 62i64) { break; } for _ in 0..4 { b ^= ((d as i64).saturating_sub((x as i64)).leading_zeros() as i64); if ((x as f64) < (b as f64)) { break; } } break; }
}
program! { seed_14(x: f32, y: f64, a: i8, b: i8, c: i32, d: i128)
    { let mut n = (b as u32).wrapping_add((x as u32)); while n > 0 { d ^= (!(a as i128).wrapping_shr((x as u32))); n >>= 7; } }
    for _ in 0..(d as u32).rotate_left(34u32) % 6 { for _ in 0..(y as u32) % 6 { y += ((a as i16).max((x as i16)) as f64); if ((d as u128) >= (d as u128)) { continue; } b ^= (c as i8).wrapping_add(a).checked_div(a.swap_bytes()).unwrap_or(3); } if ((d as u32) < 83u32) { continue; } if ((y as u128) != (y as u128)) { c ^= (d as i32).wrapping_sub((x as i32)).saturating_add(((d as i32) & (y as i32))); } else { x += (((a as f32) as f32) - (x - (y as f32))); } }
    loop { c ^= (if (50i128 > 105i128 && ((b as u8) < (c as u8))) { ((c as f64) as i32) } else { ((x as i32) ^ (d as i32)) }); if ((a as f32) != (a as f32)) { break; } d ^= (((c as i128) | (a as i128)) & (d ^ (y as i128))); break; }
    for _ in 0..4 { b ^= (b ^ (d as i8)).wrapping_sub((c as i8).max(109i8)); if (79u128 != (y as u128)) { break; } }
    if ((a as i16) != 33i16) { for _ in 0..(d as u32) % 6 { x += (((b as f32) - (a as f32)) / (7.62f32.max((d as f32)) + 0.0)); if (107i32 < (b as i32)) { continue; } b ^= (c as i8).saturating_sub(a).min(((c as i8).leading_zeros() as i8)); } } else { { let mut n = (y as u32); while n > 0 { x += 0.59f32.abs().sqrt().abs().sqrt(); n >>= 7; } } }
    if ((d as i64) >= (y as i64)) { for _ in 0..65u32 % 6 { x += (((c as f32) % (y as f32)) * (if ((d as u128) != (y as u128)) { (c as f32) } else { (d as f32) })); if ((c as u16) != (c as u16)) { continue; } x += (((d as f32) * x + (y as f32)) * ((a as f32) % (a as f32))); } } else { a ^= (d as i8).wrapping_shl((y as u32)).wrapping_shl((!(c as u32))); }
    if ((x as u32) % 2 == 0) { x += ((if ((x as u32) != 14u32) { (a as f64) } else { (d as f64) }) as f32); } else { for _ in 0..20u32 % 6 { b ^= (if ((x as u8) != (y as u8)) { (y as i8) } else { a }).wrapping_shl(((x as u32).leading_zeros() as u32)); if ((x as i8) < (x as i8)) { continue; } d ^= ((c as i128).max(d) & (b as i128).saturating_add((b as i128))); } }
    for _ in 0..4 { for _ in 0..4 { y += (((d as f32) as f64) - (y.max((a as f64)) + 0.0)); if ((a as i64) < 89i64) { break; } } if ((d as u64) != (y as u64)) { break; } }
}
program! { seed_15(x: f32, y: f64, a: i8, b: u128, c: u128, d: u128)
    if (b != (a as u128)) { if ((d as u32) < (a as u32)) { y += ((b as f64) * (a as f64) + (b as f64)).round(); } else { c ^= 91u128.wrapping_shr(101u32).wrapping_shr((b as u32).saturating_sub(24u32)); } } else { x += (x * (y as f32) + (d as f32)).round(); }
    if (a >= (c as i8)) { for _ in 0..4 { d ^= (if ((a as i16) < (y as i16)) { d } else { 24u128 }).checked_rem((x as u128).wrapping_add(d)).unwrap_or(5); if ((d as i128) >= (b as i128)) { break; } } } else { { let mut n = (x as u32); while n > 0 { d ^= c.wrapping_shl((c as u32)).wrapping_shr((b as u32).checked_rem((y as u32)).unwrap_or(5)); n >>= 7; } } }
    match (c as u32).wrapping_sub((y as u32)) % 5 { 0 => { for _ in 0..(x as u32) % 6 { x += ((y as f32).floor() * ((c as f32).min((a as f32)) + 0.0)); if ((b as f64) != (d as f64)) { continue; } y += (((d as f64) * (b as f64) + (d as f64)) / 7.29f64.round()); } } 1 | 3 => { b ^= (a as u128).saturating_mul(126u128).wrapping_mul(((x as u128) & 97u128)); } _ => {} }
    if ((b as i128) >= (b as i128)) { for _ in 0..(a as u32) % 6 { x += (((a as f32) % (a as f32)) % (x.min(0.84f32) + 0.0)); if ((c as i16) >= 27i16) { continue; } x += (((c as i32) as f32) / (8.3f32 * (d as f32))); } } else { for _ in 0..(b as u32) % 6 { b ^= (x as u128).wrapping_add(d).rotate_left((x as u32).wrapping_div(7)); if (c >= (x as u128)) { continue; } d ^= (b.leading_zeros() as u128).wrapping_sub(c.min(d)); } }
    if ((c as u16) >= 27u16) { for _ in 0..4 { a ^= (((c as i8) | (y as i8)) & (d as i8).saturating_mul((c as i8))); if ((x as i128) >= (y as i128)) { break; } } } else { match 65u32 % 5 { 0 => { b ^= (c.saturating_mul((a as u128)) & (109u128 ^ c)); } 1 | 3 => { c ^= ((y as u128).max((y as u128)) | 76u128.checked_div((x as u128)).unwrap_or(3)); } _ => {} } }
    loop { { let mut n = (d as u32); while n > 0 { x += ((if (4.92f32 < (c as f32)) { (b as f32) } else { (c as f32) }) / (5.67f32 - (c as f32))); n >>= 7; } } if ((b as f64) >= (b as f64)) { break; } c ^= (d & c).rotate_left((c as u32).saturating_add((x as u32))); break; }
    c ^= ((y as i32) as u128).saturating_sub((b as u128));
    x += (127u32.checked_div((y as u32)).unwrap_or(3) as f32);
}
program! { seed_16(x: f32, y: f64, a: i16, b: i64, c: u16, d: u32)
    if (91i16 != 69i16) { b ^= ((33u64 as i64) | (d as i64).wrapping_shr(36u32)); } else { if ((y as i32) != (b as i32)) { x += (((c as f64) as f32) - ((y as f32) / x)); } else { y += (-((y as u64) as f64)); } }
    match (b as u32).wrapping_mul((b as u32)) % 5 { 0 => { match (c as u32) % 5 { 0 => { d ^= ((b as f64) as u32).wrapping_shl(((y as u32) | (c as u32))); } 1 | 3 => { y += (if ((d as f32) != (d as f32)) { ((a as f64) as f64) } else { ((d as f64) + y) }); } _ => {} } } 1 | 3 => { loop { x += ((5.5f32 - (d as f32)) + (a as f32).mul_add((c as f32), (y as f32))); if ((a as u128) < 120u128) { break; } b ^= ((c as i64).max((x as i64)) as i64); break; } } _ => {} }
    c ^= ((x as f64) as u16).checked_div((x as u16).swap_bytes()).unwrap_or(3);
    for _ in 0..4 { for _ in 0..d % 6 { x += ((if (2.69f32 < (y as f32)) { 0.92f32 } else { 0.63f32 }) * (d as f32).floor()); if ((x as i16) != a) { continue; } b ^= ((d as i64) | (y as i64)).wrapping_shl((a as u32).rotate_left(50u32)); } if ((b as f32) > (d as f32) && ((d as u8) != (y as u8))) { break; } }
    for _ in 0..(a as u32).wrapping_sub((b as u32)) % 6 { match (x as u32) % 5 { 0 => { y += (y * y).floor(); } 1 | 3 => { x += (if ((c as f64) < (d as f64)) { 3.62f32.round() } else { ((a as f32) + (a as f32)) }); } _ => {} } if ((b as u32) % 2 == 0) { continue; } x += (((d as f32) * (a as f32) + (d as f32)) % ((y as f32).max(6.60f32) + 0.0)); }
    match ((y as u8) as u32) % 5 { 0 => { for _ in 0..4 { b ^= ((a as i64) ^ (x as i64)).min(((a as i64) | (d as i64))); if ((a as u8) >= (y as u8)) { break; } } } 1 | 3 => { for _ in 0..(b as u32) % 6 { a ^= 88i16.checked_div((x as i16)).unwrap_or(3).wrapping_add((b as i16).wrapping_div(7)); if ((c as u128) >= (a as u128)) { continue; } c ^= ((y as u16).wrapping_sub((y as u16)).leading_zeros() as u16); } } _ => {} }
    if ((c as f32) != 5.99f32) { if (5.7f64 >= (d as f64)) { d ^= ((a as i8) as u32).wrapping_shl((x as u32).wrapping_mul((x as u32))); } else { b ^= ((c as i64).leading_zeros() as i64).wrapping_sub((a as i64).saturating_sub(48i64)); } } else { { let mut n = d; while n > 0 { x += (if (15i16 >= (d as i16)) { (b as f32) } else { (a as f32) }).round(); n >>= 7; } } }
    match (c as u32).saturating_add((b as u32)) % 5 { 0 => { c ^= ((c as f32).floor() as u16); } 1 | 3 => { if ((c as u128) >= (c as u128)) { d ^= (b as u32).checked_rem((c as u32)).unwrap_or(5).wrapping_shr((b as u32).saturating_add((x as u32))); } else { y += (((d as f64) as f64) % (-(b as f64))); } } _ => {} }
}
program! { seed_17(x: f32, y: f64, a: i128, b: i8, c: u8, d: u64)
    y += ((1.89f64.max((b as f64)) + 0.0) + (-(x as f64)));
    { let mut n = (c as u32).wrapping_sub((x as u32)); while n > 0 { { let mut n = (b as u32); while n > 0 { y += (if ((a as u32) % 2 == 0) { (c as f64).floor() } else { y.round() }); n >>= 7; } } n >>= 7; } }
    b ^= (((b as i32) ^ (x as i32)) as i8);
    match (y as u32).saturating_mul((d as u32)) % 5 { 0 => { match (x as u32) % 5 { 0 => { a ^= (((c as i128) & (b as i128)) & (x as i128).checked_div((y as i128)).unwrap_or(3)); } 1 | 3 => { a ^= (b as i128).saturating_add(a).wrapping_div(7); } _ => {} } } 1 | 3 => { if ((a as u16) >= 75u16) { b ^= (c as i8).wrapping_add((y as i8)).max((107i8.leading_zeros() as i8)); } else { d ^= (a as u64).wrapping_mul((a as u64)).saturating_add(d.saturating_mul((b as u64))); } } _ => {} }
    if (64i128 == (d as i128) || ((y as u128) < (d as u128))) { match (c as u32) % 5 { 0 => { a ^= (y as i128).checked_div((x as i128)).unwrap_or(3).wrapping_sub(((c as u16) as i128)); } 1 | 3 => { y += ((b as f64).abs().sqrt() * ((y as f32) as f64) + (a as f64).round()); } _ => {} } } else { if ((c as f64) >= (a as f64)) { d ^= (x as u64).wrapping_shr((d as u32)).max((y as u64).max((c as u64))); } else { b ^= (b.min((c as i8)) & (a as i8).checked_div((y as i8)).unwrap_or(3)); } }
    d ^= 106u64.wrapping_sub((b as u64)).saturating_mul((c as u64).wrapping_mul((b as u64)));
    loop { b ^= (a as i8).wrapping_mul((d as i8)).saturating_mul((x as i8).wrapping_shr((c as u32))); if ((b as f32) != x) { break; } y += ((d as f64) % (d as f64)).abs().sqrt(); break; }
    for _ in 0..(c as u32).checked_div((c as u32)).unwrap_or(3) % 6 { b ^= (if (35i8 >= b) { 98i8 } else { (y as i8) }).wrapping_mul((a as i8).wrapping_div(7)); if (y >= 4.55f64) { continue; } { let mut n = (a as u32); while n > 0 { d ^= (y as u64).swap_bytes().saturating_add(((b as u64) | d)); n >>= 7; } } }
}
program! { seed_18(x: f32, y: f64, a: i32, b: i32, c: u32, d: u64)
    b ^= (!a.min(a));
    loop { for _ in 0..4 { d ^= (y as u64).rotate_left(c).saturating_sub((x as u64).wrapping_mul(d)); if ((a as f64) != (x as f64)) { break; } } if (53u16 == (a as u16) || ((b as u32) != (d as u32))) { break; } if (3i64 != (c as i64)) { c ^= ((d as u32) & (a as u32)).checked_div(98u32.wrapping_shr((y as u32))).unwrap_or(3); } else { c ^= (if (x >= 0.72f32) { (if ((d as f32) >= (y as f32)) { (y as u32) } else { (y as u32) }) } else { (a as u32).checked_div(119u32).unwrap_or(3) }); } break; }
    match c.saturating_sub((d as u32)) % 5 { 0 => { if ((b as f64) != y) { x += ((8.85f32.min((y as f32)) + 0.0) * ((a as i8) as f32) + (-(b as f32))); } else { y += (((x as f64) + (c as f64)).max((1.83f64 - (a as f64))) + 0.0); } } 1 | 3 => { loop { y += (((x as f64) / (x as f64)).max(((b as f64) - (c as f64))) + 0.0); if ((x as f64) >= (d as f64)) { break; } a ^= (!(y as i32).wrapping_add((d as i32))); break; } } _ => {} }
    b ^= (72u128 as i32).wrapping_div(7);
    if ((b as u8) >= (x as u8)) { y += ((4.19f64 * (c as f64) + (d as f64)).min((if ((b as u16) >= (y as u16)) { (b as f64) } else { (a as f64) })) + 0.0); } else { y += (if ((d as f32) < (d as f32)) { (-(d as f64)) } else { (y.min((c as f64)) + 0.0) }); }
    loop { for _ in 0..(y as u32) % 6 { c ^= (!((a as u32) & (y as u32))); if ((b as f64) >= (c as f64)) { continue; } b ^= (d as i32).wrapping_shl(c).checked_rem((d as i32).saturating_sub(a)).unwrap_or(5); } if ((a as u32) % 2 == 0) { break; } for _ in 0..c % 6 { c ^= (d as u32).max((x as u32)).wrapping_div(7); if ((c as i32) != a) { continue; } d ^= (x as u64).wrapping_mul(d).wrapping_sub(((y as i16) as u64)); } break; }
    match (a as u32).wrapping_sub((x as u32)) % 5 { 0 => { { let mut n = (y as u32); while n > 0 { y += ((-(d as f64)) - (y * (c as f64) + 1.52f64)); n >>= 7; } } } 1 | 3 => { b ^= (x as i32).min((x as i32)).checked_rem((x as i32).wrapping_add((x as i32))).unwrap_or(5); } _ => {} }
    match (b as u32).wrapping_sub(30u32) % 5 { 0 => { a ^= ((b as f32).mul_add((a as f32), (a as f32)) as i32); } 1 | 3 => { b ^= (a.wrapping_mul(a) as i32); } _ => {} }
}
program! { seed_19(x: f32, y: f64, a: u32, b: i8, c: u8, d: i32)
    for _ in 0..4 { if ((c as f32) < (d as f32)) { x += ((-(a as f32)) - (x * (y as f32) + (d as f32))); } else { a ^= (y as u32).saturating_mul((d as u32)).wrapping_shl((c as u32).saturating_sub(109u32)); } if ((a as f32) != (c as f32)) { break; } }
    a ^= (((c as f32) % (c as f32)) as u32);
    for _ in 0..((d as u128) as u32) % 6 { c ^= (b as u8).checked_rem((x as u8)).unwrap_or(5).checked_rem((d as u8).swap_bytes()).unwrap_or(5); if ((b as f32) == (d as f32) || ((c as i64) != (y as i64))) { continue; } c ^= (c.saturating_sub(c) & (a as u8).wrapping_mul((x as u8))); }
    loop { d ^= ((y as u64).saturating_add((x as u64)) as i32); if ((a as i8) != (y as i8)) { break; } for _ in 0..(y as u32) % 6 { b ^= (x as i8).wrapping_div(7).swap_bytes(); if ((a as f32) >= (d as f32)) { continue; } c ^= (a as u8).wrapping_sub((y as u8)).wrapping_shl(13u32.wrapping_mul(70u32)); } break; }
    match (if ((y as f32) != (c as f32)) { (b as u32) } else { (c as u32) }) % 5 { 0 => { for _ in 0..4 { y += ((3.16f64.max((x as f64)) + 0.0).max((7.7f64 * 2.53f64 + (a as f64))) + 0.0); if ((b as i32) < (a as i32)) { break; } } } 1 | 3 => { { let mut n = (y as u32); while n > 0 { a ^= (51i16 as u32).rotate_left((d as u32).checked_div(a).unwrap_or(3)); n >>= 7; } } } _ => {} }
    match (c as u32).wrapping_mul(122u32) % 5 { 0 => { for _ in 0..4 { d ^= (22i32.leading_zeros() as i32).saturating_sub(((d as f64) as i32)); if ((x as u64) != 99u64) { break; } } } 1 | 3 => { if (77u128 != (b as u128)) { b ^= ((c as i8).leading_zeros() as i8).wrapping_add(((d as i8) | b)); } else { a ^= (if ((d as u32) % 2 == 0) { (x as u32).wrapping_add(94u32) } else { (!(d as u32)) }); } } _ => {} }
    loop { for _ in 0..95u32 % 6 { d ^= (d.leading_zeros() as i32).wrapping_shr((b as u32).max((x as u32))); if ((x as u64) < (x as u64)) { continue; } a ^= (c as u32).min((b as u32)).saturating_sub((if (3.36f32 < x) { 44u32 } else { 115u32 })); } if (a % 2 == 0) { break; } { let mut n = (y as u32); while n > 0 { c ^= ((!(a as u8)).leading_zeros() as u8); n >>= 7; } } break; }
    { let mut n = 112u32.wrapping_shl((b as u32)); while n > 0 { c ^= ((c.leading_zeros() as u8) & (68u8 & (y as u8))); n >>= 7; } }
}
program! { seed_20(x: f32, y: f64, a: u32, b: u64, c: u32, d: u128)
    { let mut n = (b as u32).wrapping_shr((d as u32)); while n > 0 { if ((c as u128) != (b as u128)) { y += ((1.86f64 / (a as f64)) * (y * (b as f64) + (x as f64)) + ((c as f64) + 8.39f64)); } else { y += ((x as f64) - (a as f64)).floor(); } n >>= 7; } }
    match ((b as u32) & c) % 5 { 0 => { d ^= (b as u128).saturating_sub((b as u128)).swap_bytes(); } 1 | 3 => { a ^= (b as u32).wrapping_div(7).rotate_left((x as u32).swap_bytes()); } _ => {} }
    { let mut n = (y as u32).rotate_left(a); while n > 0 { { let mut n = (x as u32); while n > 0 { x += (8.66f32.round().min((6.8f32 + (b as f32))) + 0.0); n >>= 7; } } n >>= 7; } }
    for _ in 0..4 { loop { d ^= d.wrapping_shl((b as u32)).wrapping_shl((if ((d as f64) < (a as f64)) { (x as u32) } else { (y as u32) })); if (14i128 < (d as i128)) { break; } b ^= ((d as u64).checked_div((d as u64)).unwrap_or(3) & (b | (x as u64))); break; } if ((d as i8) < (a as i8)) { break; } }
    x += (((b as f32) * (d as f32)).min(7.99f32.mul_add(x, (c as f32))) + 0.0);
    for _ in 0..4 { for _ in 0..(b as u32) % 6 { y += (if (c % 2 == 0) { y.abs().sqrt() } else { ((b as f64) * 8.63f64) }); if ((c as u8) < 9u8) { continue; } x += ((x % 6.37f32) % (c as f32).mul_add(4.32f32, (a as f32))); } if (64i8 < (d as i8)) { break; } }
    { let mut n = (b as u32).min((y as u32)); while n > 0 { for _ in 0..c % 6 { b ^= ((y as i16) as u64).checked_rem(58u64.saturating_sub(80u64)).unwrap_or(5); if (b != (y as u64)) { continue; } d ^= (if ((b as u16) != (c as u16)) { (a as u128).wrapping_sub(23u128) } else { ((y as u128).leading_zeros() as u128) }); } n >>= 7; } }
    b ^= (x as u64).checked_div((x as u64)).unwrap_or(3).checked_div(((a as f64) as u64)).unwrap_or(3);
}
program! { seed_21(x: f32, y: f64, a: u128, b: u128, c: i64, d: i32)
    for _ in 0..(b as u32).wrapping_div(7) % 6 { b ^= ((c as u128).wrapping_shl((y as u32)) | (y as u128)); if (24i64 == (y as i64) || ((d as f64) >= (x as f64))) { continue; } a ^= (x as u128).saturating_mul((c as u128)).wrapping_add(b.wrapping_shr((d as u32))); }
    { let mut n = ((x as i128) as u32); while n > 0 { { let mut n = (d as u32); while n > 0 { d ^= (!60i32).checked_div((c as i32).wrapping_add((x as i32))).unwrap_or(3); n >>= 7; } } n >>= 7; } }
    loop { { let mut n = (a as u32); while n > 0 { c ^= c.wrapping_div(7).min((x as i64).rotate_left((b as u32))); n >>= 7; } } if ((x as u32) % 2 == 0) { break; } d ^= (x as i32).wrapping_mul((b as i32)).wrapping_shr(((y as u32) | (b as u32))); break; }
    y += (if (d != (x as i32)) { (4.66f64 - (c as f64)) } else { (d as f64).round() });
    for _ in 0..(a as u32).saturating_mul((c as u32)) % 6 { { let mut n = (x as u32); while n > 0 { b ^= 85u128.wrapping_shr((c as u32)).wrapping_sub(18u128.wrapping_shl(80u32)); n >>= 7; } } if (4i16 > (a as i16) && (41u32 < (d as u32))) { continue; } match (c as u32) % 5 { 0 => { c ^= (d as i64).checked_div(c).unwrap_or(3).saturating_mul(((y as f32) as i64)); } 1 | 3 => { y += (-((b as f64).min((c as f64)) + 0.0)); } _ => {} } }
    d ^= (a as i32).wrapping_shr((y as u32)).max((y as i32).checked_rem(d).unwrap_or(5));
    for _ in 0..4 { for _ in 0..4 { c ^= (a as i64).wrapping_mul(47i64).rotate_left(((c as f32) as u32)); if (x < (c as f32)) { break; } } if ((c as u64) != (b as u64)) { break; } }
    if ((d as u128) == (c as u128) || ((c as f32) != 3.58f32)) { c ^= (y as i64).wrapping_div(7).wrapping_add((!(a as i64))); } else { b ^= (d as u128).saturating_sub(121u128).wrapping_shl((a as u32).checked_rem((a as u32)).unwrap_or(5)); }
}
program! { seed_22(x: f32, y: f64, a: i8, b: i8, c: u16, d: u128)
    for _ in 0..4 { x += (x + (c as f32)).mul_add(((b as f32).max((c as f32)) + 0.0), ((y as f32) / (d as f32))); if (d != (b as u128)) { break; } }
    match ((d as i16) as u32) % 5 { 0 => { a ^= (d as i8).wrapping_add((y as i8)).saturating_sub(b.wrapping_mul(42i8)); } 1 | 3 => { loop { a ^= (a.wrapping_sub((x as i8)) ^ b.wrapping_mul((c as i8))); if ((y as i8) < b) { break; } d ^= ((c as u128) ^ d).swap_bytes(); break; } } _ => {} }
    match (x as u32).wrapping_mul((y as u32)) % 5 { 0 => { b ^= a.max(a).swap_bytes(); } 1 | 3 => { if ((x as i8) != a) { y += (((c as i8) as f64) * 1.59f64.floor() + ((b as f64).max((a as f64)) + 0.0)); } else { y += (((b as f32) as f64).max((8.62f64 + 2.98f64)) + 0.0); } } _ => {} }
    for _ in 0..((b as u32).leading_zeros() as u32) % 6 { for _ in 0..(c as u32) % 6 { d ^= (b as u128).wrapping_sub((a as u128)).checked_rem((b as u128).saturating_sub((c as u128))).unwrap_or(5); if ((y as u8) >= (y as u8)) { continue; } a ^= (if (b < b) { b } else { 2i8 }).checked_rem(((d as f64) as i8)).unwrap_or(5); } if ((b as u16) == c || ((b as f64) != (b as f64))) { continue; } d ^= ((y as u128).saturating_sub((a as u128)) & (a as u128).swap_bytes()); }
    for _ in 0..(d as u32).rotate_left((a as u32)) % 6 { b ^= (y as i8).wrapping_mul((d as i8)).saturating_sub((c as i8).max(a)); if ((x as i128) == (y as i128) || ((a as u8) < 25u8)) { continue; } b ^= (x as i8).checked_rem((x as i8)).unwrap_or(5).wrapping_add((c as i8).checked_rem((d as i8)).unwrap_or(5)); }
    if (17u32 % 2 == 0) { if ((y as f32) >= (c as f32)) { y += (3.72f64 * (b as f64) + 1.64f64).mul_add((y.min((a as f64)) + 0.0), ((b as f64).max(1.39f64) + 0.0)); } else { y += ((17i16.leading_zeros() as i16) as f64); } } else { loop { c ^= (a as u16).wrapping_mul((y as u16)).wrapping_shl((d as u32).saturating_add((d as u32))); if ((b as i16) < (x as i16)) { break; } c ^= ((y / (d as f64)) as u16); break; } }
    y += (if ((y as u16) < c) { 0.39f64.floor() } else { ((c as f64).max(y) + 0.0) });
    match ((x as u32) | (x as u32)) % 5 { 0 => { loop { a ^= ((y as i8) | (c as i8)).max((c as i8).wrapping_sub(b)); if ((y as f32) < (c as f32)) { break; } x += (((y as f32) * 0.37f32) / (8.75f32 * (d as f32) + 1.65f32)); break; } } 1 | 3 => { a ^= (if ((x as u16) == 45u16 || (2.22f64 < (a as f64))) { b.min((x as i8)) } else { (c as i8).saturating_mul((x as i8)) }); } _ => {} }
}
program! { seed_23(x: f32, y: f64, a: u64, b: u32, c: u32, d: i128)
    match ((x as i64) as u32) % 5 { 0 => { { let mut n = (d as u32); while n > 0 { a ^= a.saturating_add((b as u64)).wrapping_shr(((y as u32) & (x as u32))); n >>= 7; } } } 1 | 3 => { for _ in 0..(y as u32) % 6 { c ^= ((a as i16).wrapping_shl((a as u32)) as u32); if (62u64 >= (y as u64)) { continue; } b ^= (a as u32).saturating_mul((a as u32)).checked_rem((c as u32)).unwrap_or(5); } } _ => {} }
    c ^= (if ((b as i16) != (b as i16)) { c } else { (y as u32) }).wrapping_div(7);
    match (123u8 as u32) % 5 { 0 => { for _ in 0..(y as u32) % 6 { y += ((x as f64) + (c as f64)).mul_add(((b as f64) * (a as f64)), ((c as f64) + (d as f64))); if (y < (b as f64)) { continue; } x += ((a as f32) * (a as f32)).floor(); } } 1 | 3 => { for _ in 0..60u32 % 6 { b ^= (d as u32).saturating_mul((x as u32)).wrapping_shl(58u32.checked_rem(b).unwrap_or(5)); if ((b as f64) < y) { continue; } a ^= 118u64.max((b as u64)).max(((y as i64) as u64)); } } _ => {} }
    b ^= (c | (y as u32)).wrapping_sub((x as u32).saturating_sub((y as u32)));
    c ^= ((d as u32).max((x as u32)) & (!(a as u32)));
    if ((x as u8) >= (d as u8)) { loop { d ^= 41i128.wrapping_add((x as i128)).rotate_left(5u32.wrapping_div(7)); if ((d as u16) < 12u16) { break; } c ^= (52i128 as u32).wrapping_add(b.rotate_left(b)); break; } } else { x += (b as f32).mul_add((y as f32), (b as f32)).mul_add(((d as f32) * (c as f32)), (c as f32).round()); }
    { let mut n = (a as u32).saturating_sub((y as u32)); while n > 0 { if ((d as i8) < (c as i8)) { a ^= 120u64.wrapping_div(7).saturating_add(((c as u64) | (x as u64))); } else { b ^= (56i128.max((c as i128)) as u32); } n >>= 7; } }
    b ^= (if (x == (y as f32) || (c != (d as u32))) { ((a as u32) & (y as u32)) } else { b.min(c) });
}
