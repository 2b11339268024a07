// The usual digests of short inputs, which cost less here than a call of Python. That defines them, and has the others.

const LONGEST_OWN_DIGEST = 4096; // bytes
const rotated = (word, bits) => (word << bits) | (word >>> (32 - bits));
const DIGEST_START = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
const MD5_SHIFTS = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21];

/** `mix` folds each block of 16 words into the state. It may use the room behind them. */
function blockDigest(start, isLittleEndian, mix) {
  const words = new Int32Array(80);
  const blocks = new Int8Array(LONGEST_OWN_DIGEST + 128);
  const view = new DataView(blocks.buffer);
  return (bytes) => {
    const end = (bytes.length + 72) & ~63;
    blocks.set(bytes);
    blocks.fill(0, bytes.length, end);
    blocks[bytes.length] = 0x80;
    view.setInt32(isLittleEndian ? end - 8 : end - 4, 8 * bytes.length, isLittleEndian);
    const state = start.slice();
    for (let at = 0; at < end; at += 64) {
      for (let i = 0; i < 16; i++) words[i] = view.getInt32(at + 4 * i, isLittleEndian);
      mix(state, words).forEach((word, i) => (state[i] = (state[i] + word) | 0));
    }
    state.forEach((word, i) => view.setInt32(4 * i, word, isLittleEndian));
    return blocks.slice(0, 4 * state.length);
  };
}

function md5Digest() {
  const constants = Array.from({ length: 64 }, (_, i) => (Math.abs(Math.sin(i + 1)) * 2 ** 32) | 0);
  return blockDigest(DIGEST_START.slice(0, 4), true, ([a, b, c, d], words) => {
    for (let i = 0; i < 64; i++) {
      let mixed;
      if (i < 16) mixed = ((b & c) | (~b & d)) + words[i];
      else if (i < 32) mixed = ((d & b) | (~d & c)) + words[(5 * i + 1) & 15];
      else if (i < 48) mixed = (b ^ c ^ d) + words[(3 * i + 5) & 15];
      else mixed = (c ^ (b | ~d)) + words[(7 * i) & 15];
      const next = (b + rotated((a + mixed + constants[i]) | 0, MD5_SHIFTS[4 * (i >> 4) + (i & 3)])) | 0;
      a = d;
      d = c;
      c = b;
      b = next;
    }
    return [a, b, c, d];
  });
}

function sha1Digest() {
  return blockDigest(DIGEST_START, false, ([a, b, c, d, e], words) => {
    for (let i = 0; i < 80; i++) {
      if (i >= 16) words[i] = rotated(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
      let mixed;
      if (i < 20) mixed = ((b & c) | (~b & d)) + 0x5a827999;
      else if (i < 40) mixed = (b ^ c ^ d) + 0x6ed9eba1;
      else if (i < 60) mixed = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
      else mixed = (b ^ c ^ d) + 0xca62c1d6;
      const next = (rotated(a, 5) + mixed + e + words[i]) | 0;
      e = d;
      d = c;
      c = rotated(b, 30);
      b = a;
      a = next;
    }
    return [a, b, c, d, e];
  });
}

function sha256Digest() {
  const primes = [];
  for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);
  const fraction = (root) => ((root % 1) * 2 ** 32) | 0;
  const constants = primes.map(Math.cbrt).map(fraction);
  return blockDigest(primes.slice(0, 8).map(Math.sqrt).map(fraction), false, ([a, b, c, d, e, f, g, h], words) => {
    for (let i = 16; i < 64; i++) {
      const far = rotated(words[i - 15], 25) ^ rotated(words[i - 15], 14) ^ (words[i - 15] >>> 3);
      const near = rotated(words[i - 2], 15) ^ rotated(words[i - 2], 13) ^ (words[i - 2] >>> 10);
      words[i] = words[i - 16] + far + words[i - 7] + near;
    }
    for (let i = 0; i < 64; i++) {
      const choice = (rotated(e, 26) ^ rotated(e, 21) ^ rotated(e, 7)) + ((e & f) ^ (~e & g));
      const majority = (rotated(a, 30) ^ rotated(a, 19) ^ rotated(a, 10)) + ((a & b) ^ (a & c) ^ (b & c));
      const sum = (h + choice + constants[i] + words[i]) | 0;
      h = g;
      g = f;
      f = e;
      e = (d + sum) | 0;
      d = c;
      c = b;
      b = a;
      a = (sum + majority) | 0;
    }
    return [a, b, c, d, e, f, g, h];
  });
}

const OWN_DIGESTS = { MD5: md5Digest, SHA: sha1Digest, SHA1: sha1Digest, "SHA-1": sha1Digest, "SHA-256": sha256Digest };
const ownDigest = cached((algorithm) => OWN_DIGESTS[algorithm.toUpperCase()]?.() ?? null);

/** With a secret, which is hex, it is an HMAC. */
function digestOf(algorithm, bytes, secret) {
  const own = secret === undefined && bytes.length <= LONGEST_OWN_DIGEST && ownDigest(algorithm);
  return own ? own(bytes) : fromHex(host("digest", algorithm, toHex(bytes), secret));
}
