override CAPACITY: u32;

// As an f32, this is a NaN, which the job culls.
const OUT_OF_SIGHT = 0xffffffffu;

@group(0) @binding(0) var<uniform> angle: f32;
// The bits of f32s, since a shader cannot be relied on to make a NaN.
@group(0) @binding(1) var<storage, read_write> depths: array<u32>;

// The discs spiral over a turning sphere; z points away from the eye.
fn centre(id: u32) -> vec3f {
    let y = 1 - 2 * (f32(id) + 0.5) / f32(CAPACITY);
    let around = radians(360.0) * fract(0.381966 * f32(id)) + angle;
    return vec3f(cos(around), 0, sin(around)) * sqrt(1 - y * y) + vec3f(0, y, 0);
}

// Cuts a window into the near side, and gives every other disc its depth.
@compute @workgroup_size(64)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    let position = centre(id.x);
    let is_cut = distance(position, vec3f(0.4, 0.4, -0.8)) < 0.65;
    if id.x < CAPACITY {
        depths[id.x] = select(bitcast<u32>(position.z), OUT_OF_SIGHT, is_cut);
    }
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) id: u32) -> Corner {
    let position = centre(id);
    let offset = vec2f(vec2u(vertex % 2, vertex / 2)) * 2 - 1;
    let hue = 0.6 + 0.4 * cos(2.2 * position.y + vec3f(-1, 2.6, 1.2));
    let screen = vec4f(1.8 * (position.xy + 0.06 * offset), 0, position.z + 3);
    return Corner(screen, offset, hue * (0.65 - 0.4 * position.z));
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let radius = length(corner.offset);
    let alpha = 0.85 * (1 - smoothstep(0.9, 1.0, radius));
    return vec4f(corner.colour * (1.1 - 0.4 * radius * radius) * alpha, alpha);
}
