#pragma once

#include <memory>

#include "core/device.hpp"
#include "core/transport.hpp"

namespace scalelab {

/// Carries device memory over a transport that knows only host memory, by way of staging buffers.
/// Starting waits for the device; the transfer then overlaps whatever the device is given before `finish`.
std::unique_ptr<Transport> make_staged_transport(Device& device, std::unique_ptr<Transport> on_host);

}  // namespace scalelab
