// Reads what packing.py wrote.

const ARRAYS = {
  uint8: Uint8Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

async function unpack(text) {
  const binary = atob(text);
  const deflated = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) deflated[at] = binary.charCodeAt(at);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)), (_, value) => {
    if (value?.$array)
      return arrayIn(bytes.subarray(lineEnd + 1 + value.at), ARRAYS[value.$array], value.length);
    return value?.$sums ? summed(value.$sums) : value;
  });
}

function arrayIn(planes, Type, length) {
  const size = Type.BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(size * length);
  for (let rank = 0; rank < size; rank++) {
    for (let at = 0; at < length; at++) bytes[size * at + rank] = planes[rank * length + at];
  }
  return new Type(bytes.buffer);
}

function summed(steps) {
  for (let at = 1; at < steps.length; at++) steps[at] += steps[at - 1];
  return steps;
}
