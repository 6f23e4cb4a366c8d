"""A scripted USB bus under real pyusb."""

import errno
import queue
from array import array
from types import SimpleNamespace

import usb.backend
import usb.core

KEYBOARD, OTHER = 1, 0


class Descriptor(SimpleNamespace):
    def __getattr__(self, name):
        return [] if name == "extra_descriptors" else 0


class Gadget:
    """`interfaces` gives the boot protocol of each HID interface."""

    def __init__(self, interfaces=(KEYBOARD,), serial="S1", port=(2,), size=8):
        self.interfaces, self.serial, self.port, self.size = interfaces, serial, port, size
        self.packets = queue.SimpleQueue()
        self.kernel_holds = set(range(len(interfaces)))
        self.claimed = {}
        self.permitted = True


class Bus(usb.backend.IBackend):
    def __init__(self):
        self.gadgets, self.handles, self.timeouts = [], [], 0

    def unplug(self, gadget):
        self.gadgets.remove(gadget)
        gadget.packets.put(usb.core.USBError("No such device", errno=errno.ENODEV))

    def enumerate_devices(self):
        return list(self.gadgets)

    def get_device_descriptor(self, gadget):
        return Descriptor(
            idVendor=0x05E0,
            idProduct=0x1200,
            iSerialNumber=3,
            bNumConfigurations=1,
            bus=1,
            port_numbers=gadget.port,
        )

    def get_configuration_descriptor(self, gadget, config):
        return Descriptor(bNumInterfaces=len(gadget.interfaces), bConfigurationValue=1)

    def get_interface_descriptor(self, gadget, number, alternate, config):
        if alternate:
            raise IndexError(alternate)
        return Descriptor(
            bInterfaceNumber=number,
            bInterfaceClass=3,
            bInterfaceProtocol=gadget.interfaces[number],
            bNumEndpoints=1,
        )

    def get_endpoint_descriptor(self, gadget, endpoint, number, alternate, config):
        return Descriptor(
            bEndpointAddress=0x81 + number, bmAttributes=3, wMaxPacketSize=gadget.size
        )

    def open_device(self, gadget):
        if not gadget.permitted:
            raise usb.core.USBError("Access denied", errno=errno.EACCES)
        self.handles.append(handle := SimpleNamespace(gadget=gadget, identity=object()))
        return handle

    def close_device(self, handle):
        self.handles.remove(handle)

    def get_configuration(self, handle):
        return 1

    def is_kernel_driver_active(self, handle, number):
        return number in handle.gadget.kernel_holds

    def detach_kernel_driver(self, handle, number):
        handle.gadget.kernel_holds.remove(number)

    def claim_interface(self, handle, number):
        if number in handle.gadget.kernel_holds or number in handle.gadget.claimed:
            raise usb.core.USBError("Resource busy", errno=errno.EBUSY)
        handle.gadget.claimed[number] = handle

    def release_interface(self, handle, number):
        del handle.gadget.claimed[number]

    def ctrl_transfer(self, handle, request_type, request, value, index, buffer, timeout):
        text = handle.gadget.serial.encode("utf-16-le") if value & 0xFF else b"\x09\x04"
        return fill(buffer, bytes([len(text) + 2, 3]) + text)

    def intr_read(self, handle, endpoint, number, buffer, timeout):
        try:
            packet = handle.gadget.packets.get(timeout=timeout / 1000)
        except queue.Empty:
            self.timeouts += 1
            raise usb.core.USBTimeoutError("Timed out", errno=errno.ETIMEDOUT) from None
        if isinstance(packet, Exception):
            raise packet
        return fill(buffer, packet)


def fill(buffer, data):
    buffer[: len(data)] = array("B", data)
    return len(data)
