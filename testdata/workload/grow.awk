# Repeats a short log as one long run of `size` bytes: uptime and GC ids keep rising, and the lines of
# start-up and shutdown are not repeated. With `noise`, so many lines of a web service precede each.
function pick(words,   list, count) {
  count = split(words, list, ",")
  return list[1 + int(rand() * count)]
}

# As in a real service's output, these differ in more than their digits.
function serviceLine(   sort, noun, n, id) {
  sort = rand(); noun = pick("Order,Customer,Payment,Inventory,Session,Shipment")
  n = int(rand() * 2^30); id = sprintf("%x%x", n, rand() * 2^30)
  if (sort < 0.1) return sprintf("\tat com.example.shop.%sService.%s%s(%sService.java:%d)", noun, pick("load,update,validate"), noun, noun, n % 900)
  if (sort < 0.2) return sprintf("{\"level\":\"INFO\",\"logger\":\"com.example.shop.Audit\",\"message\":\"%s %s was changed\",\"user\":%d}", noun, id, n % 99999)
  if (sort < 0.4) return sprintf("10.0.%d.%d - - [05/Mar/2026:09:00:00 +0000] \"%s /api/%s/%s?page=2&size=50 HTTP/1.1\" 200 %d \"Mozilla/5.0\"",
    n % 256, n % 251, pick("GET,POST"), tolower(noun), id, n % 9000)
  return sprintf("2026-03-05 09:%02d:%02d.%03d %-5s [http-nio-8080-exec-%d] c.e.shop.%sController - %s %s %s in %d ms, status OK",
    n % 60, n % 59, n % 1000, pick("INFO,INFO,DEBUG,WARN"), n % 200, noun, pick("Processed,Completed,Loaded,Could not find"), noun, id, n % 700)
}

function write(line) { print line; size -= length(line) + 1 }

/Using G1|gc,init/ { write($0); next }
/Initial Refinement|Stopping |,exit|CDS |Compressed |Narrow klass|Heap (region size|address)/ || !match($0, /^\[[0-9.]+s\]/) { next }
{
  ms[++lines] = int(1000 * substr($0, 2, RLENGTH - 3) + 0.5)
  before[lines] = $0 = substr($0, RLENGTH + 1)
  if (match($0, /\] GC\([0-9]+/)) {
    before[lines] = substr($0, 1, RSTART + 4); gc[lines] = substr($0, RSTART + 5) + 0; after[lines] = substr($0, RSTART + RLENGTH)
    if (gc[lines] >= pauses) pauses = gc[lines] + 1
  }
}

END {
  srand(1)
  for (pool = 0; noise && pool < 65536; pool++) service[pool] = serviceLine()
  for (copy = 0; size > 0; copy++) for (i = 1; i <= lines; i++) {
    for (n = 0; n < noise; n++) write(service[int(rand() * pool)])
    at = ms[i] + copy * (ms[lines] + 1)
    write(sprintf("[%d.%03ds]", at / 1000, at % 1000) before[i] (i in gc ? (gc[i] + copy * pauses) after[i] : ""))
  }
}
