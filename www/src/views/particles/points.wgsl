struct Camera {
    yaw: f32,
    pitch: f32,
    aspect: f32,
    point_radius: f32,
    // Points nearer than this are cut away.
    near: f32,
    is_sorted: f32,
}

struct Point {
    position: vec3f,
    colour: u32,
}

const EYE_DISTANCE = 3.0;
const FOCAL_LENGTH = 2.7;
const OPACITY = 0.6;
// As an f32, this is a NaN, which the job culls.
const OUT_OF_SIGHT = 0xffffffffu;

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> points: array<Point>;
@group(0) @binding(2) var<storage, read_write> depths: array<u32>;
@group(0) @binding(3) var<storage> order: array<u32>;
@group(0) @binding(4) var<storage> visible: u32;

fn turn(v: vec2f, angle: f32) -> vec2f {
    return vec2f(v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle));
}

// x goes right, y up, and z away from the eye.
fn to_view(position: vec3f) -> vec3f {
    let xz = turn(position.xz, camera.yaw);
    let yz = turn(vec2f(position.y, xz.y), camera.pitch);
    return vec3f(xz.x, yz.x, yz.y + EYE_DISTANCE);
}

@compute @workgroup_size(128)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&depths) {
        let depth = to_view(points[id.x].position).z;
        depths[id.x] = select(bitcast<u32>(depth), OUT_OF_SIGHT, depth < camera.near);
    }
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

// Each point is one triangle around a unit disc. They are not instances, which are slow when so small.
@vertex
fn place(@builtin(vertex_index) vertex: u32) -> Corner {
    let is_sorted = camera.is_sorted != 0;
    let point = points[select(vertex / 3, order[vertex / 3], is_sorted)];
    let offset = turn(vec2f(0, 2), f32(vertex % 3) * radians(120.0));
    let view = to_view(point.position);
    if select((view.z < camera.near), (vertex / 3 >= visible), is_sorted) {
        return Corner(vec4f(0, 0, 0, 1), vec2f(), vec3f());
    }
    let fit = vec2f(1, camera.aspect) / max(camera.aspect, 1);
    let screen = (view.xy + offset * camera.point_radius) * FOCAL_LENGTH * fit;
    return Corner(vec4f(screen, 0, view.z), offset, unpack4x8unorm(point.colour).rgb);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let alpha = OPACITY * (1 - smoothstep(0.5, 1.0, length(corner.offset)));
    return vec4f(corner.colour * alpha, alpha);
}
