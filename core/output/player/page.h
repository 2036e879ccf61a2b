/* The player's page, which Player.cmake puts together. A recording's data goes between the halves.
 */
#pragma once

extern const char gz_player_page_start[], gz_player_page_end[];
