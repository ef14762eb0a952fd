// Recast and Detour behind a C interface, for navmesh_recast.py. Coordinates are Y-up.
//
// The steps are those of Recast's solo-mesh sample, less what a flat floor does not need: the slope
// test, the ledge filter and the detail mesh. Leaving those out only makes Recast faster.

#include <cmath>
#include <memory>
#include <vector>

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

namespace {

constexpr float kCellHeight = 0.01f;
constexpr float kEdgeErrorCells = 1.3f;
constexpr float kLongestEdge = 12.0f;
constexpr int kSmallestRegion = 8 * 8, kMergedRegion = 20 * 20;
constexpr int kLongestPath = 512, kSearchNodes = 4096;

template <class T> using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Peer {
  Owned<dtNavMesh> mesh{dtAllocNavMesh(), dtFreeNavMesh};
  Owned<dtNavMeshQuery> query{dtAllocNavMeshQuery(), dtFreeNavMeshQuery};
  dtQueryFilter filter;
};

struct Place {
  dtPolyRef polygon = 0;
  float point[3];
};

Place locate(const Peer& peer, const float* point) {
  const float reach[3] = {0.1f, 0.2f, 0.1f};
  Place place;
  peer.query->findNearestPoly(point, reach, &peer.filter, &place.polygon, place.point);
  return place;
}

// Returns the number of corners, or 0 where there is no whole path.
int find_corners(const Peer& peer, const Place& start, const Place& goal, float* corners) {
  dtPolyRef corridor[kLongestPath];
  int polygons = 0, count = 0;
  if (!start.polygon || !goal.polygon) return 0;
  peer.query->findPath(start.polygon, goal.polygon, start.point, goal.point, &peer.filter, corridor,
                       &polygons, kLongestPath);
  if (!polygons || corridor[polygons - 1] != goal.polygon) return 0;
  peer.query->findStraightPath(start.point, goal.point, corridor, polygons, corners, nullptr,
                               nullptr, &count, kLongestPath);
  return count;
}

}  // namespace

extern "C" {

// `areas` marks the floor's triangles as walkable. Returns null if a step fails.
Peer* peer_bake(const float* vertices, int vertex_count, const int* triangles,
                const unsigned char* areas, int triangle_count, const float* low, const float* high,
                float cell, float radius, float height, float step) {
  const int headroom = std::lround(height / kCellHeight), climb = std::lround(step / kCellHeight);
  rcContext context(false);
  Owned<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
  Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
  Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
  int columns, rows;
  rcCalcGridSize(low, high, cell, &columns, &rows);
  if (!rcCreateHeightfield(&context, *field, columns, rows, low, high, cell, kCellHeight) ||
      !rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas, triangle_count,
                            *field, climb))
    return nullptr;
  rcFilterLowHangingWalkableObstacles(&context, climb, *field);
  rcFilterWalkableLowHeightSpans(&context, headroom, *field);
  if (!rcBuildCompactHeightfield(&context, headroom, climb, *field, *open) ||
      !rcErodeWalkableArea(&context, std::ceil(radius / cell - 1e-3f), *open) ||
      !rcBuildDistanceField(&context, *open) ||
      !rcBuildRegions(&context, *open, 0, kSmallestRegion, kMergedRegion) ||
      !rcBuildContours(&context, *open, kEdgeErrorCells, kLongestEdge / cell, *contours) ||
      !rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons))
    return nullptr;
  for (int k = 0; k < polygons->npolys; ++k) polygons->flags[k] = 1;

  dtNavMeshCreateParams params{};
  params.verts = polygons->verts;
  params.vertCount = polygons->nverts;
  params.polys = polygons->polys;
  params.polyAreas = polygons->areas;
  params.polyFlags = polygons->flags;
  params.polyCount = polygons->npolys;
  params.nvp = polygons->nvp;
  params.walkableHeight = height;
  params.walkableRadius = radius;
  params.walkableClimb = step;
  params.cs = cell;
  params.ch = kCellHeight;
  params.buildBvTree = true;
  dtVcopy(params.bmin, polygons->bmin);
  dtVcopy(params.bmax, polygons->bmax);
  unsigned char* data;
  int size;
  auto peer = std::make_unique<Peer>();
  if (!dtCreateNavMeshData(&params, &data, &size) ||
      dtStatusFailed(peer->mesh->init(data, size, DT_TILE_FREE_DATA)) ||
      dtStatusFailed(peer->query->init(peer->mesh.get(), kSearchNodes)))
    return nullptr;
  return peer.release();
}

void peer_free(Peer* peer) { delete peer; }

// Each point is located once, however many pairs it is in.
void peer_distances(const Peer* peer, const float* points, int point_count, const int* pairs,
                    int pair_count, double* lengths) {
  std::vector<Place> places(point_count);
  for (int k = 0; k < point_count; ++k) places[k] = locate(*peer, points + 3 * k);
  float corners[3 * kLongestPath];
  for (int k = 0; k < pair_count; ++k) {
    const int count = find_corners(*peer, places[pairs[2 * k]], places[pairs[2 * k + 1]], corners);
    lengths[k] = count ? 0 : INFINITY;
    for (int c = 1; c < count; ++c) lengths[k] += dtVdist2D(corners + 3 * c - 3, corners + 3 * c);
  }
}

// `corners` must have room for kLongestPath points.
int peer_path(const Peer* peer, const float* start, const float* goal, float* corners) {
  return find_corners(*peer, locate(*peer, start), locate(*peer, goal), corners);
}
}
